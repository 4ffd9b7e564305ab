/* `git grep`, as the work tree and a commit both use it. */

export interface Match {
  path: string
  line: number
  text: string
}

export interface Found {
  matches: Match[]
  isCut: boolean
}

const MATCHED_CHARS = 2000
export const SEARCH_OPTIONS = { maxBytes: 4 * 2 ** 20, okCodes: [1] }

/** Lists the files that are worth a closer look for a private key. */
export const MAY_HOLD_KEY = ["grep", "-l", "-z", "--no-color", "-F", "-e", "PRIVATE KEY", "-e", "PuTTY-User-Key-File"]

export function inEitherSyntax<Output>(pattern: string, run: (args: string[]) => Promise<Output>): Promise<Output> {
  const plainOutput = ["-z", "--line-number", "--no-column", "--no-color", "--no-recurse-submodules"]
  const grep = (syntax: string): Promise<Output> => run(["grep", "-I", ...plainOutput, syntax, "-e", pattern])
  // Some builds of git lack Perl's syntax.
  return grep("--perl-regexp").catch(() => grep("--extended-regexp"))
}

export function matchesIn(output: string): Match[] {
  const found = output.matchAll(/([^\0]+)\0(\d+)\0([^\n]*)\n/gy)
  return [...found].map(([, path = "", line, text = ""]) => ({ path, line: Number(line), text }))
}

export function isCutShort(output: string): boolean {
  return Buffer.byteLength(output) > SEARCH_OPTIONS.maxBytes
}

/** For one line that git does not have. A pattern that JavaScript cannot read matches nothing. */
export function matchesSafely(pattern: string, text: string): boolean {
  try {
    const expression = new RegExp(pattern.replace(/^\(\?i\)/, ""), pattern.startsWith("(?i)") ? "i" : "")
    return expression.test(text.slice(0, MATCHED_CHARS))
  } catch {
    return false
  }
}
