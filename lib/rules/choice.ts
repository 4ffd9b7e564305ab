import { undecorated } from "./speech.ts"

/** Each accepted spelling, with what it stands for. */
export type Spellings<T> = readonly (readonly [spelling: string, meaning: T])[]

const JOINER = /^\s*(?:[|/,&、]|or\b|and\b|vs\b|或者?|和|还是)\s*/
const CONDITION =
  /^[\s,(—–-]*(?:but\s+)?(?:\?|(?:only\s+)?(?:if|unless|provided|providing|once|pending|after|when|assuming|as long as|subject to|conditional(?:ly)?|on (?:the )?condition)\b|如果|前提|除非|只要)/

export function comparable(text: string): string {
  return undecorated(text).toLowerCase().replace(/\s+/g, " ")
}

function leading<T>(value: string, spellings: Spellings<T>): { meaning: T; rest: string } | undefined {
  let best: { meaning: T; rest: string } | undefined
  for (const [spelling, meaning] of spellings) {
    if (!spelling || !value.startsWith(spelling)) continue
    const rest = value.slice(spelling.length)
    const splitsWord = /[a-z0-9]$/.test(spelling) && /^(?:[a-z0-9+#]|[-.][a-z0-9])/.test(rest)
    if (!splitsWord && (!best || rest.length < best.rest.length)) best = { meaning, rest }
  }
  return best
}

/** The one choice that `value` opens with. Null if it names two, or hangs on a condition. Spellings are lower case. */
export function readChoice<T>(value: string, spellings: Spellings<T>): T | null {
  const first = leading(comparable(value).replace(/^[[(]/, ""), spellings)
  if (!first || CONDITION.test(first.rest)) return null
  const second = JOINER.test(first.rest) ? leading(first.rest.replace(JOINER, ""), spellings) : undefined
  // After a comma comes a reason as often as a rival: "yes, no concerns".
  const isReason = first.rest.startsWith(",") && /^ \p{L}/u.test(second?.rest ?? "")
  return second && second.meaning !== first.meaning && !isReason ? null : first.meaning
}
