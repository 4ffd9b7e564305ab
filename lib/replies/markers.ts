import { unfencedLines } from "./fences.ts"

/* The exact forms. Case, emphasis, a heading, a fence and a final full stop make no difference; any other word does. */

/** A longer line is prose, whatever it begins with. */
const LONGEST_VALUE = 1000

/** "**a**", "_a_" or "`a`". A lone mark, as in "A*" or "snake_case", is part of its word. */
const EMPHASIS = /(\*{1,3}|`{1,3})(\S(?:.*?\S)??)\1|(?<![\p{L}\p{N}])(_{1,3})(\S(?:.*?\S)??)\3(?![\p{L}\p{N}])/gu

export function withoutEmphasis(text: string): string {
  const once = (marked: string): string => marked.replace(EMPHASIS, "$2$4")
  return text.length > LONGEST_VALUE ? text : once(once(text))
}

/** The form in which two values are compared. */
export function comparable(text: string): string {
  return withoutEmphasis(text.normalize("NFKC").trim())
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replace(/ ?[.。]$/, "")
}

function filledLines(reply: string): string[] {
  return unfencedLines(reply).flatMap((line) => line.trim() || [])
}

const withoutHeading = (line: string): string => line.replace(/^#{1,6}\s+/, "")

/** All that a reply says, in comparable form. */
export function wholeReply(reply: string): string {
  return comparable(withoutHeading(filledLines(reply).join(" ")))
}

export interface Labelled {
  /** In upper case. */
  label: string
  value: string
}

/** Builds a reader of lines such as "FIX: a", "- **Fix:** a", "### Finding 2: a", or a heading that is only the label. */
export function labelReader(labels: readonly string[]): (line: string) => Labelled | null {
  const bulletOrHeading = String.raw`[\s#*_-]{0,8}(?:\d+[.)] )?[*_\x60]{0,3}`
  const colon = String.raw`(?: #?\d+)?[*_]{0,3} ?(?:[:：](?:[*_]{1,3}(?=\s|$))?|\s*$)`
  const pattern = new RegExp(`^${bulletOrHeading}(${labels.join("|")})${colon}`, "i")
  return (line) => {
    const [head, label] = pattern.exec(line) ?? []
    return head && label ? { label: label.toUpperCase(), value: line.slice(head.length).trim() } : null
  }
}

/**
 * Builds a reader of the marker that ends a reply, such as "VOTE: B". `meaningOf` gives null for a value that is not
 * allowed. The result is null unless the last line is such a marker and every other one in the reply means the same.
 */
export function finalMarker(
  labels: readonly string[],
): <Meaning>(reply: string, meaningOf: (marker: Labelled) => Meaning | null) => Meaning | null {
  const labelled = labelReader(labels)
  const inMidLine = new RegExp(`(?<=.)(?:${labels.join("|")})[:：]`)
  return (reply, meaningOf) => {
    const lines = filledLines(reply).map(withoutEmphasis)
    const read = (marker: Labelled | null) =>
      marker?.value && marker.value.length <= LONGEST_VALUE ? meaningOf(marker) : null
    /** Under a bare label the value stands on the next line. */
    const markerAt = (index: number): Labelled | null => {
      const marker = labelled(lines[index] ?? "")
      return marker && { ...marker, value: marker.value || (lines[index + 1] ?? "") }
    }
    const isBare = (index: number): boolean => labelled(lines[index] ?? "")?.value === ""
    const at = lines.length - (isBare(lines.length - 2) && !markerAt(lines.length - 1) ? 2 : 1)
    const meaning = read(markerAt(at))
    if (meaning === null) return null

    const differs = (other: unknown): boolean => !Bun.deepEquals(other, meaning)
    const contradicts = (line: string, index: number): boolean => {
      const own = markerAt(index)
      if (own && !isBare(index)) return differs(read(own))
      // A label in mid-sentence, or a heading, is mostly prose. It counts only if it gives another answer.
      const other = read(own ?? labelled(line.slice(inMidLine.exec(line)?.index ?? line.length)))
      return other !== null && differs(other)
    }
    return lines.slice(0, at).some(contradicts) ? null : meaning
  }
}
