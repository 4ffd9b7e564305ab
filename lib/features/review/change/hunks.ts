import { parsePatch } from "diff"

export interface HunkLine {
  /** "+", "-", or " " for context. */
  sign: string
  text: string
  /** Its number in the new file, or the one that it would have if it had stayed. */
  number: number
}

export function hunkLines(patch: string): HunkLine[] {
  return parsePatch(patch)
    .flatMap(({ hunks }) => hunks)
    .flatMap(({ newStart, lines }) => {
      let next = Math.max(1, newStart)
      return lines
        .filter((line) => !line.startsWith("\\"))
        .map((line) => ({ sign: line.slice(0, 1), text: line.slice(1), number: line.startsWith("-") ? next : next++ }))
    })
}

/** Whether the patch adds one of the new file's lines `from` to `to`, or removes a line between two of them. */
export function touchesLines(patch: string, from: number, to: number): boolean {
  return hunkLines(patch).some(
    ({ sign, number }) => number <= to && (sign === "+" ? number >= from : sign === "-" && number > from),
  )
}

/** Where a line of the old file stands in the new one. A line that was replaced gets the place of its replacement. */
export function moveLine(patch: string, line: number): number {
  let shift = 0
  for (const { oldStart, lines } of parsePatch(patch).flatMap(({ hunks }) => hunks)) {
    let old = oldStart
    for (const [sign] of lines) {
      if (old > line || (old === line && sign !== "+")) return Math.max(1, line + shift)
      if (sign === "+") shift++
      if (sign === "-") shift--
      if (sign === "-" || sign === " ") old++
    }
  }
  return Math.max(1, line + shift)
}

/** Each line of a patch with its place in the new file. Those of the header have none. */
function numberLines(patch: string): { text: string; at: number | null }[] {
  let next: number | null = null
  return patch.split("\n").map((text) => {
    const start = /^@@ -\S+ \+(\d+)/.exec(text)?.[1]
    if (start) next = Number(start)
    else if (text.startsWith("diff --git ")) next = null
    if (next === null || !/^[ +]/.test(text)) return { text, at: next }
    return { text: `${next} ${text}`, at: next++ }
  })
}

/** The patch with the new file's line numbers, as in "12 +added". A removed line has none. */
export function numbered(patch: string): string {
  return numberLines(patch)
    .map(({ text }) => text)
    .join("\n")
}

/** Only what is within `radius` of a line, or all of it where nothing is. */
export function numberedNear(patch: string, line: number | null, radius: number): string {
  const near = numberLines(patch).filter(({ at }) => at === null || (line !== null && Math.abs(at - line) <= radius))
  return near.some(({ at }) => at !== null) ? near.map(({ text }) => text).join("\n") : numbered(patch)
}
