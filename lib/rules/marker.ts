import { type Line, ownLines } from "./speech.ts"

/** A value that a speaker gave after a label, as in `VOTE: yes`. */
export interface Marked {
  value: string
  line: number
  /** Under a heading, where the next line may as well be ordinary prose. */
  headed: boolean
  fenced: boolean
}

const REACH = 600
/** Fences in other languages hold samples, not answers. */
const ANSWER_FENCES = new Set(["", "json", "text", "txt", "plaintext", "markdown", "md"])
/** Only these may stand before a label. Anything else ("previous", "the critic's", "format") disowns it. */
const OWN_WORDS =
  /\b(?:my|me|our|own|final|updated|revised|new|current|overall|official|review|so|thus|hence|therefore|and|but|then|now|here|is|answer|conclusion|decision)\b|我的|本人|我|最终|最后|本轮|因此|所以/gi
/** A line that leads into someone else's words or into a sample. */
const PRESENTS =
  /^(?!.*\bmy\b).*(?:\b(?:was|were|said|says|wrote|has|contains|either|like this|such as)|^\W*options(?: are)?|(?:\b(?:examples?|format|template)\b|如下格式|例如|示例)[^.]{0,20})[:：][*_]*$/i
const TEMPLATE = /^[\s*`"]*(?:<|\[[^\]]*(?:[|/]|\bor\b)|\.\.\.|…)/i

function isOwn(before: string): boolean {
  const inJson = /[{,]\s*"$|^"$/.test(before)
  const quoteOpen = before.split('"').length % 2 === 0 || /[“「][^”」]*$/.test(before)
  if (quoteOpen && !inJson) return false
  if (/\b(?:if|unless|e\.g|example|such as|said|says|wrote)\b[^.!?]*$|如果|例如/i.test(before)) return false
  const clause = before.split(/[.!?;,|{。！？；，]|---|(?<=\d) [—–-] /).at(-1) ?? ""
  return !/\p{L}/u.test(clause.replace(OWN_WORDS, ""))
}

function firstJsonString(value: string): string {
  if (value.startsWith('"')) return /^"([^"]*)"\s*(?:[,}]|$)/.exec(value)?.[1] ?? value
  return /^\{.*?"(?:option|vote|choice|value|stance|verdict)"\s*:\s*"([^"]*)"/.exec(value)?.[1] ?? value
}

/** Builds a finder for the values after `labels`, a regular-expression alternation, in the order spoken. */
export function marker(labels: string): (reply: string | Line[]) => Marked[] {
  const pattern = new RegExp(`(?:${labels})(?:[*_\`" ]{0,6}(?:[:：=|]|[—–]|- |$)|>(?<=<\\w{1,12}>))`, "gi")
  return (reply) => {
    const lines = typeof reply === "string" ? ownLines(reply) : reply
    const found: Marked[] = []
    const allFenced = lines.every(({ fence }) => fence !== null)
    let presented = Number.NaN
    for (const [index, { text, fence }] of lines.entries()) {
      if (fence !== null && !ANSWER_FENCES.has(fence) && !(allFenced && fence === "yaml")) continue
      pattern.lastIndex = 0
      for (let label = pattern.exec(text); label; label = pattern.exec(text)) {
        if (presented === index - 1 || PRESENTS.test(lines[index - 1]?.text.slice(-200) ?? "")) presented = index
        const before = text.slice(Math.max(0, label.index - 120), label.index)
        // Streamed narration is glued on with no space, and only the capitals show where the label begins.
        const glued = /[a-z]$/.test(before) && /^[A-Z]{4}/.test(label[0])
        if (presented === index || !(glued || (!/[a-z0-9]$/i.test(before) && isOwn(before)))) continue
        const rest = text.slice(pattern.lastIndex, pattern.lastIndex + REACH).replace(/^[*_]*(?:\s+|$)|<\/\w+>.*/g, "")
        const value = firstJsonString(rest || (lines[index + 1]?.text.slice(0, REACH) ?? ""))
        if (!TEMPLATE.test(value)) found.push({ value, line: index, headed: !rest, fenced: fence !== null })
      }
    }
    return found
  }
}

/**
 * The speaker's last word among `marks`. A last value that `read` cannot place gives null, never an earlier one,
 * since the speaker may have taken that back. Undefined means that nothing was marked.
 */
export function lastWord<T>(marks: Marked[], read: (value: string) => T | null): T | null | undefined {
  const inProse = marks.filter((mark) => !mark.fenced)
  for (const group of [inProse, marks]) {
    for (const mark of group.toReversed()) {
      const value = read(mark.value)
      if (value !== null || !mark.headed) return value
    }
  }
  return undefined
}
