import { hasChinese, undecorated } from "./characters.ts"
import { CHINESE_PROPOSAL } from "./phrases-chinese.ts"
import { SIDE_WORD_END } from "./phrases-english.ts"
import { anyOf, type Side } from "./side.ts"

/* Reads the value after a label such as `VOTE:`. */

const SIDE_WORDS: Record<Side, string[]> = {
  for: [
    "yes|aye|yea|yep|yeah|in favor|in favour|approve|approved|accept|accepted|support|supports|supportive|affirmative",
    "for|true|agree|agreed|pro|+1|lgtm|no objection|no objections|thumbs up",
    "赞成|同意|支持|通过|赞同|批准|认可|附议|无异议|没有异议|予以通过|是",
  ],
  against: [
    "no|nay|nope|against|reject|rejected|oppose|opposed|opposes|negative|false|disagree|con|-1|not approved|no-go",
    "nack|veto|denied|thumbs down|not in favor|not in favour|do not approve|do not support",
    "反对|否决|驳回|拒绝|不同意|不赞成|不赞同|不支持|不通过|不批准|不认可|不予通过|否",
  ],
  neutral: ["neutral|on the fence|中立|保持中立"],
  abstain: [
    "abstain|abstained|abstention|none|n/a|undecided|pending|no vote|no opinion|no decision|withdrawn",
    "弃权|待定|暂不表态",
  ],
}

const SIDE_BY_WORD = new Map(
  Object.entries(SIDE_WORDS).flatMap(([side, rows]) =>
    rows.flatMap((row) => row.split("|")).map((word) => [word, side as Side] as const),
  ),
)
const longestFirst = [...SIDE_BY_WORD.keys()].sort((a, b) => b.length - a.length)
const SIDE_WORD = anyOf(...longestFirst.map((word) => word.replace("+", "\\+")))
const OPENING_WORD = new RegExp(`^${SIDE_WORD}`)

const ENGLISH_WORD_ENDS = new RegExp(`^${SIDE_WORD_END}`)
/** Chinese has no spaces, so the word must end the phrase: "通过。" votes, "通过日志" and the count "赞成 3 票" do not. */
const CHINESE_WORD_ENDS = new RegExp(
  `^(?:票|意见|态度|${CHINESE_PROPOSAL})?(?![一-鿿a-z]|[ :(]{0,2}\\d+ ?(?:[票人,)]|$))`,
)

/** The brackets and adverbs in "[strongly support]". */
const LEAD = /^(?:[[( ]|strong(?:ly)? |firm(?:ly)? |still |now |强烈|坚决|完全|仍然?|依然|维持|我?投)+/
/** The part that was given up in "yes → no", "changed from yes to no" or "由赞成改为反对". */
const FORMER_VALUE = new RegExp(
  `^${anyOf(
    `${SIDE_WORD}\\]? ?(?:-+>|=>|→)`,
    `${SIDE_WORD},? \\(?(?:(?:now )?changed to|now) (?=${SIDE_WORD}\\)?\\.?$)`,
    `(?:changed|changing|switched|switching) (?:from ${SIDE_WORD} )?to `,
    `(?:[由从]?${SIDE_WORD}票?[\\],( ]{0,2})?现?已?(?:改为|改成|改投|转为|更正为)`,
  )}`,
)
/** What joins the two values of "yes or no" or "[赞成]/[反对]". */
const JOINER = /^[\]) ]*(?:[|/,&、]|or\b|and\b|vs\b|或者?|和|还是)[[( ]*/
/** What follows the value in "yes, but only if…" or "赞成,前提是…". */
const CONDITION = new RegExp(
  `^[\\s,;.。()\\]—–-]*(?:but |但是?|不过)?${anyOf(
    "\\?",
    "(?:only )?(?:if|unless|provided|providing|once|pending|after|when|assuming)\\b(?<![.。] ?(?:if|once|after|when))",
    "(?:as long as|so long as|subject to|conditional(?:ly)?|contingent|on (?:the )?condition)\\b",
    "如果|前提|除非|只要|条件是|有条件|附条件|需要?先|必须先",
  )}`,
)
/** Values that `undecorated` would remove, in whole or in part. */
const SYMBOLS: [RegExp, Side][] = [
  [/^[*\s]*(?:👍|✅)[^\p{L}👎❌?]*$/u, "for"],
  [/^[*\s]*(?:👎|❌)[^\p{L}👍✅?]*$|^[*`[(\s]*-1(?!\d|\.\d)/u, "against"],
]

function openingWord(words: string): { side: Side; rest: string } | undefined {
  const word = OPENING_WORD.exec(words)?.[0] ?? ""
  const side = SIDE_BY_WORD.get(word)
  const rest = words.slice(word.length)
  return side && (hasChinese(word) ? CHINESE_WORD_ENDS : ENGLISH_WORD_ENDS).test(rest) ? { side, rest } : undefined
}

/** The one side that `value` opens with. Null if it names two, or hangs on a condition. */
export function readMarkerValue(value: string): Side | null {
  const words = undecorated(value).replace(LEAD, "").replace(FORMER_VALUE, "").replace(LEAD, "")
  const first = openingWord(words)
  if (!first) return SYMBOLS.find(([symbol]) => symbol.test(value))?.[1] ?? null
  if (!first.rest) return first.side
  if (CONDITION.test(first.rest)) return null
  const second = JOINER.test(first.rest) ? openingWord(first.rest.replace(JOINER, "")) : undefined
  // After a comma comes a reason as often as a rival: "no, for two reasons".
  const isReason = first.rest.startsWith(",") && /^ [a-z]/.test(second?.rest ?? "")
  return second && second.side !== first.side && !isReason ? null : first.side
}

/** The side that an unreadable value starts out on, as in "yes but with doubts". The template "yes/no" has none. */
export function readLeaning(value: string): Side | null {
  const words = undecorated(value).replace(LEAD, "")
  const word = OPENING_WORD.exec(words)?.[0] ?? ""
  const rest = words.slice(word.length)
  const namesTwo = JOINER.test(rest) && OPENING_WORD.test(rest.replace(JOINER, ""))
  return namesTwo || /^[a-z]/.test(rest) ? null : (SIDE_BY_WORD.get(word) ?? null)
}
