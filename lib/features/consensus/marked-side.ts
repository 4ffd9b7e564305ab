import { hasChangeWord, hasFinalWord } from "./change-words.ts"
import type { Marker } from "./markers.ts"
import type { Line } from "./own-lines.ts"
import type { Reading } from "./side.ts"

/** How far from a label a word is still on its marker, as in "Final vote: no" or "Vote: no (correction)". */
const CHARS_ON_MARKER = 40

function textBetween(lines: readonly Line[], earlier: Marker, later: Marker): string {
  const texts = lines.slice(earlier.line, later.line + 1).map(({ text }, offset) => {
    const line = earlier.line + offset
    const from = line === earlier.line ? earlier.valueStart : 0
    return text.slice(from, line === later.line ? later.valueStart + CHARS_ON_MARKER : undefined)
  })
  return texts.join("\n")
}

function isCalledFinal(lines: readonly Line[], { line, start, valueStart }: Marker): boolean {
  return hasFinalWord(lines[line]?.text.slice(Math.max(0, start - CHARS_ON_MARKER), valueStart) ?? "")
}

function replaces(lines: readonly Line[], earlier: Marker, later: Marker): boolean {
  const between = textBetween(lines, earlier, later)
  // Of two votes that are both called final, the word picks neither.
  return hasChangeWord(between) || (hasFinalWord(between) && !isCalledFinal(lines, earlier))
}

/**
 * The side that `markers` come to. An unreadable last value gives nothing, never an earlier one,
 * since the speaker may have taken that back.
 */
export function markedSide(lines: readonly Line[], markers: readonly Marker[]): Reading | undefined {
  if (!markers.at(-1)?.side) return undefined
  let reading: Reading | undefined
  let earlier: Marker | undefined
  for (const marker of markers) {
    if (!marker.leaning) continue
    const stands: boolean = !earlier || reading === marker.leaning || replaces(lines, earlier, marker)
    reading = stands ? marker.leaning : "contradiction"
    earlier = marker
  }
  return reading
}
