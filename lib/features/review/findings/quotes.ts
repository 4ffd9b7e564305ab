import { memoised } from "../../../base/memoised.ts"
import { hunkLines } from "../change/hunks.ts"
import type { ReviewedCode } from "../change/reviewed-code.ts"
import type { ChangedFile } from "../change/schema.ts"
import type { Finding } from "./schema.ts"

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
/** A shorter line occurs in many files, and proves nothing about one that was not named. */
const SHORTEST_UNNAMED = 12
/** Each is a search of the whole project, and a model can invent quotes without end. */
const MOST_SEARCHES = 20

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

/** Reviewers copy the diff's signs and a reader's line numbers, and add quote marks. */
function spellings(quote: string): string[] {
  return [quote, quote.replace(/^(?:[+-]|\s*\d+(?:[:|]| [+ ]))/gm, ""), /^["“'](.*)["”']/s.exec(quote)?.[1] ?? ""]
}

/** They also shorten with an ellipsis. */
const splitAtEllipses = (quote: string): string[] =>
  quote.split(/^\s*(?:\/\/ |# )?(?:\.\.\.|…)\s*$|\s(?:\.\.\.|…)(?:\s|$)/m)

function findQuote({ quote, line }: Finding, stacks: readonly Haystack[], shortest: number): Location | undefined {
  for (const spelling of spellings(quote)) {
    const pieces = splitAtEllipses(spelling).map(squeezed).filter(Boolean)
    if (pieces.join("").length < shortest) continue
    for (const stack of stacks) {
      const found = nearest(stack, pieces, line ?? 0)
      if (found) return { file: stack.path, line: found, verified: true }
    }
  }
  return undefined
}

function longestLine(quote: string): string {
  const [, unsigned = "", unquoted] = spellings(quote)
  const lines = splitAtEllipses(unquoted || unsigned).flatMap((piece) => piece.split("\n"))
  return lines.reduce((longest, line) => (line.trim().length > longest.length ? line.trim() : longest), "")
}

/**
 * Checks each finding's quote, and corrects its line and its file. It looks in the file that is named, then in the diff,
 * and then in every other file, since a change can break code that it does not touch.
 */
export async function locateQuotes<Found extends Finding>(
  findings: readonly Found[],
  changes: readonly ChangedFile[],
  code: Pick<ReviewedCode, "open" | "lines" | "findByName" | "findByLine">,
): Promise<(Found & Location)[]> {
  if (findings.length === 0) return []
  const patches = changes.flatMap(patchStacks)
  const stacksOfFile = memoised((path: string) => [
    haystack(
      path,
      code.lines(path).map((text, index) => [index + 1, text]),
    ),
    ...patches.filter((stack) => stack.path === path),
  ])
  const openStacks = async (paths: readonly string[]): Promise<Haystack[]> => {
    await code.open(paths)
    return paths.flatMap(stacksOfFile)
  }
  const pathsNamed = memoised(async (file: string): Promise<string[]> => {
    const given = file.replaceAll('\\"', '"').replaceAll("\\", "/")
    const changed = changes.map(({ path }) => path)
    const exact = changed.filter((path) => path === given || path === file)
    if (exact.length) return exact
    const others = await code.findByName(given)
    const alike = changed.filter((path) => `/${given}`.endsWith(`/${path}`) || path.endsWith(`/${given}`))
    return others[0] === given ? [given, ...alike] : [...alike, ...others]
  })
  let searches = 0
  const pathsHolding = memoised(async (line: string) =>
    squeezed(line).length >= SHORTEST_QUOTE && searches++ < MOST_SEARCHES ? code.findByLine(line) : [],
  )
  const located: (Found & Location)[] = []
  for (const finding of findings) {
    const named = await pathsNamed(finding.file)
    const location =
      findQuote(finding, await openStacks(named), SHORTEST_QUOTE) ??
      findQuote(finding, patches, SHORTEST_UNNAMED) ??
      findQuote(finding, await openStacks(await pathsHolding(longestLine(finding.quote))), SHORTEST_UNNAMED)
    const place = location ?? { file: named[0] ?? finding.file, line: finding.line, verified: false }
    located.push({ ...finding, ...place })
  }
  return located
}
