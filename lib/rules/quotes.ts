import type { Finding } from "./findings.ts"

/** One changed file, frozen when the review began. */
export interface ChangedFile {
  path: string
  patch: string
  /** The file after the change; empty if it was deleted. */
  text: string
}

export interface Place {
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

const squeezed = (text: string): string => text.replace(/\s+/g, "")
const SHORTEST_QUOTE = 4

function haystack(path: string, lines: readonly (readonly [line: number, text: string])[]): Haystack {
  const stack: Haystack = { path, text: "", starts: [] }
  for (const [line, text] of lines) {
    stack.starts.push([stack.text.length, line])
    stack.text += squeezed(text)
  }
  return stack
}

/** The patch's lines that do not start with `without`, each at the place where it is or was in the new file. */
function patchLines(patch: string, without: string): [number, string][] {
  let next = 0
  return patch.split("\n").flatMap((line): [number, string][] => {
    const hunk = /^@@ -\S+ \+(\d+)/.exec(line)
    if (hunk) next = Math.max(1, Number(hunk[1]))
    if (hunk || next === 0 || line.startsWith("\\")) return []
    const at = line.startsWith("-") ? next : next++
    return line.startsWith(without) ? [] : [[at, line.slice(1)]]
  })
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

/** Builds the check of a finding's quote, which also corrects its line, and its file if the quote is in another. */
export function locator(files: readonly ChangedFile[]): (finding: Finding) => Place {
  const stacks = files.flatMap(({ path, text, patch }) => [
    haystack(
      path,
      text.split("\n").map((line, index) => [index + 1, line]),
    ),
    haystack(path, patchLines(patch, "+")),
    haystack(path, patchLines(patch, "\\")),
  ])
  return ({ file, line, quote }) => {
    const given = file.replaceAll("\\", "/")
    const isNamed = (path: string): boolean => `/${given}`.endsWith(`/${path}`) || path.endsWith(`/${given}`)
    const named = stacks.filter(({ path }) => path === given).concat(stacks.filter(({ path }) => isNamed(path)))
    // Reviewers copy the diff's signs and a reader's line numbers, add quote marks, and shorten with an ellipsis.
    for (const form of [
      quote,
      quote.replace(/^(?:[+-]|\s*\d+[:|])/gm, ""),
      /^["“'](.*)["”']/s.exec(quote)?.[1] ?? "",
    ]) {
      const pieces = form
        .split(/^\s*(?:\/\/ |# )?(?:\.\.\.|…)\s*$|\s(?:\.\.\.|…)(?:\s|$)/m)
        .map(squeezed)
        .filter(Boolean)
      const length = pieces.join("").length
      if (length < SHORTEST_QUOTE) continue
      // A short line occurs in many files, and proves nothing about one that was not named.
      for (const stack of length >= 20 ? [...named, ...stacks] : named) {
        const found = nearest(stack, pieces, line ?? 0)
        if (found) return { file: stack.path, line: found, verified: true }
      }
    }
    return { file: named[0]?.path ?? file, line, verified: false }
  }
}
