import { type Line, ownLines } from "./speech.ts"

/** A value that a speaker gave after a label, as in `VOTE: yes`. */
export interface Marked {
  value: string
  /** Under a heading, where the next line may as well be ordinary prose. */
  headed: boolean
  fenced: boolean
}

const REACH = 600
/** Fences in other languages hold samples, not answers. */
const ANSWER_FENCES = new Set(["", "json", "text", "txt", "plaintext", "markdown", "md"])
/** Only these may stand before a label. Anything else ("previous", "the critic's", "format") disowns it. */
const OWN_WORDS =
  /\b(?:my|our|own|final|updated|revised|new|current|overall|official|review|so|thus|hence|therefore|and|but|then|now|here|is|answer|conclusion|decision)\b|我的|本人|我|最终|最后|本轮|因此|所以/gi
const TEMPLATE = /^[\s*`"]*(?:<|\[[^\]]*(?:[|/]|\bor\b)|\.\.\.|…)/i

function isOwn(before: string): boolean {
  const inJson = /[{,]\s*"$|^"$/.test(before)
  const quoteOpen = before.split('"').length % 2 === 0 || /[“「][^”」]*$/.test(before)
  if (quoteOpen && !inJson) return false
  if (/\b(?:if|unless|e\.g|example|such as|said|says|wrote)\b[^.!?]*$|如果|例如/i.test(before)) return false
  const clause = before.split(/[.!?;,|{。！？；，]|---/).at(-1) ?? ""
  return !/\p{L}/u.test(clause.replace(OWN_WORDS, ""))
}

function firstJsonString(value: string): string {
  if (value.startsWith('"')) return /^"([^"]*)"\s*(?:[,}]|$)/.exec(value)?.[1] ?? value
  return /^\{.*?"(?:option|vote|choice|value|stance|verdict)"\s*:\s*"([^"]*)"/.exec(value)?.[1] ?? value
}

/** Builds a finder for the values after `labels`, a regular-expression alternation, in the order spoken. */
export function marker(labels: string): (reply: string | Line[]) => Marked[] {
  const pattern = new RegExp(`(?<![a-z0-9])(?:${labels})[*_\`" ]{0,6}(?:([:：=|]|[—–]|- )|$)`, "gi")
  return (reply) => {
    const lines = typeof reply === "string" ? ownLines(reply) : reply
    const found: Marked[] = []
    for (const [index, { text, fence }] of lines.entries()) {
      if (fence !== null && !ANSWER_FENCES.has(fence)) continue
      pattern.lastIndex = 0
      for (let label = pattern.exec(text); label; label = pattern.exec(text)) {
        if (!isOwn(text.slice(Math.max(0, label.index - 120), label.index))) continue
        const rest = text.slice(pattern.lastIndex, pattern.lastIndex + REACH).replace(/^[*_]*(?:\s+|$)/, "")
        const value = firstJsonString(rest || (lines[index + 1]?.text.slice(0, REACH) ?? ""))
        if (!TEMPLATE.test(value)) found.push({ value, headed: !rest, fenced: fence !== null })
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
