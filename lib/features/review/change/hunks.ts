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
