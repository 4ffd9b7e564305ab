import { hunkLines } from "../change/hunks.ts"
import type { ChangedFile, Finding } from "../schema.ts"

export interface Location {
  file: string
  line: number | null
  /** The quote is in the reviewed snapshot, or among the lines that the change removes. */
  verified: boolean
}

/** Text without its white space, and the file's line for each stretch of it. */
interface Haystack {
  path: string
  text: string
  starts: [offset: number, line: number][]
}

const squeezed = (text: string): string => text.replace(/[\s␍]+/g, "")
const SHORTEST_QUOTE = 4

function haystack(path: string, lines: readonly (readonly [line: number, text: string])[]): Haystack {
  const stack: Haystack = { path, text: "", starts: [] }
  for (const [line, text] of lines) {
    stack.starts.push([stack.text.length, line])
    stack.text += squeezed(text)
  }
  return stack
}

/** The patch as the new text, as the old text, and as it is shown. */
function patchStacks({ path, patch }: ChangedFile): Haystack[] {
  const lines = hunkLines(patch)
  return ["-", "+", ""].map((without) =>
    haystack(
      path,
      lines.filter(({ sign }) => sign !== without).map(({ number, text }) => [number, text]),
    ),
  )
}

function nearest({ text, starts }: Haystack, pieces: readonly string[], claimed: number): number | undefined {
  const [first = "", ...rest] = pieces
  let best: number | undefined
  let row = 0
  for (let at = text.indexOf(first); at >= 0; at = text.indexOf(first, at + 1)) {
    if (rest.reduce((from, piece) => (from < 0 ? from : text.indexOf(piece, from)), at) < 0) break
    while ((starts[row + 1]?.[0] ?? Number.POSITIVE_INFINITY) <= at) row++
    const line = starts[row]?.[1] ?? 1
    if (best === undefined || Math.abs(line - claimed) < Math.abs(best - claimed)) best = line
    if (line >= claimed) break
  }
  return best
}

/**
 * Builds the check of a finding's quote, which also corrects its line, and its file if the quote is in another's patch.
 * `linesOf` gives a changed file's text after the change, and is asked only for the files that findings name.
 */
export function locator(
  files: readonly ChangedFile[],
  linesOf: (path: string) => string[],
): (finding: Finding) => Location {
  const patches = files.flatMap(patchStacks)
  const wholes = new Map<string, Haystack>()
  const stacksOf = ({ path }: ChangedFile): Haystack[] => {
    const whole =
      wholes.get(path) ??
      haystack(
        path,
        linesOf(path).map((line, index) => [index + 1, line]),
      )
    wholes.set(path, whole)
    return [whole, ...patches.filter((stack) => stack.path === path)]
  }
  return ({ file, line, quote }) => {
    const given = file.replaceAll('\\"', '"').replaceAll("\\", "/")
    const isNamed = ({ path }: ChangedFile): boolean => `/${given}`.endsWith(`/${path}`) || path.endsWith(`/${given}`)
    const named = [...files.filter(({ path }) => path === given || path === file), ...files.filter(isNamed)].flatMap(
      stacksOf,
    )
    // Reviewers copy the diff's signs and a reader's line numbers, add quote marks, and shorten with an ellipsis.
    for (const form of [
      quote,
      quote.replace(/^(?:[+-]|\s*\d+(?:[:|]| [+ ]))/gm, ""),
      /^["“'](.*)["”']/s.exec(quote)?.[1] ?? "",
    ]) {
      const pieces = form
        .split(/^\s*(?:\/\/ |# )?(?:\.\.\.|…)\s*$|\s(?:\.\.\.|…)(?:\s|$)/m)
        .map(squeezed)
        .filter(Boolean)
      const length = pieces.join("").length
      if (length < SHORTEST_QUOTE) continue
      // A short line occurs in many files, and proves nothing about one that was not named.
      for (const stack of length >= 20 ? [...named, ...patches] : named) {
        const found = nearest(stack, pieces, line ?? 0)
        if (found) return { file: stack.path, line: found, verified: true }
      }
    }
    return { file: named[0]?.path ?? file, line, verified: false }
  }
}
