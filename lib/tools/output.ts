/* How much one result of a tool holds. */

/** Under the hosts' own limits on a tool's output, past which they write the rest to a file. */
export const OUTPUT = { bytes: 45_000, lines: 1900 }
export const LINE_CHARS = 2000
export const MOST_PATHS = 200
const NARROW = "(There are more. Narrow the path or the pattern.)"

export const cutLine = (line: string, chars = LINE_CHARS): string =>
  line.length > chars ? `${line.slice(0, chars).toWellFormed()}…` : line

export function takeLinesThatFit(lines: readonly string[], most = OUTPUT.lines): string[] {
  let bytes = 0
  const over = lines.findIndex((line, index) => {
    bytes += Buffer.byteLength(line) + 1
    return index >= most || bytes > OUTPUT.bytes
  })
  return over < 0 ? [...lines] : lines.slice(0, over)
}

/** It takes no more of `found` than it needs. */
export function formatListing(found: IteratorObject<string>, most: number, hasMore = false): string {
  const lines = [...found.take(most + 1)]
  const shown = takeLinesThatFit(lines, most)
  return [...shown, ...(hasMore || shown.length < lines.length ? [NARROW] : [])].join("\n") || "Nothing found."
}
