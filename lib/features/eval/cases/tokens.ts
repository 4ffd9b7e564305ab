/* A source file of any language as lines of tokens, without what does not run. */

/** From "/*" at a line's start, or a triple-quoted text anywhere. The group is the indent, if it starts its line. */
const BLOCK = /(^[ \t]*)\/\*[\s\S]*?\*\/|(^[ \t]*r?)?"""[\s\S]*?"""/gm
const COMMENT_OR_IMPORT = /^\s*(?:\/\/|#|--\s|<!--|import\b|from \S+ import\b|use \S+::)/
const TRAILING_COMMENT = /\s(?:\/\/|#)\s[^"'`]*$/
/** Formatters add and remove quotes, commas and semicolons, so those are no tokens. */
const TOKEN = /[\p{L}\d_$]+|[^\s\p{L}\d_$"'`,;]/gu
/** A longer line was written by a program. */
const LONGEST_LINE = 1000

export function tokenLines(source: string): string[][] {
  // A triple-quoted text that starts its line is a docstring. Any other is a value.
  const code = source.replace(BLOCK, (block, comment?: string, docstring?: string) =>
    (comment ?? docstring) === undefined ? block : block.replace(/[^\n]+/g, ""),
  )
  return code.split("\n").map((line) => {
    if (line.length > LONGEST_LINE || COMMENT_OR_IMPORT.test(line)) return []
    return line.replace(TRAILING_COMMENT, "").match(TOKEN) ?? []
  })
}
