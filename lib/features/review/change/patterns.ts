import ignore from "ignore"

export type PathTest = (path: string) => boolean

/** Whether a path from the root is one of `patterns`, lies in one, or matches one. */
export function matchFromRoot(patterns: readonly string[]): PathTest {
  const plain = patterns.map((pattern) => pattern.replace(/^\.?\/|\/$/g, ""))
  const globs = plain.flatMap((pattern) => [new Bun.Glob(pattern), new Bun.Glob(`${pattern}/**`)])
  return (path) =>
    plain.some((pattern) => pattern === "" || path === pattern || path.startsWith(`${pattern}/`)) ||
    globs.some((glob) => glob.match(path))
}

/**
 * Patterns as in .gitignore, with braces. The last one that matches decides, so unlike in git a `!` also takes back a
 * file whose folder an earlier pattern names.
 */
export function matchLikeGitignore(patterns: readonly string[]): PathTest {
  const rules = patterns.map((pattern) => {
    const plain = pattern.replace(/^!/, "").replace(/^\.\//, "/")
    const expanded = plain.includes("{") ? Bun.$.braces(plain) : plain
    const matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(expanded)
    return { isException: pattern.startsWith("!"), matcher }
  })
  return (path) => rules.findLast(({ matcher }) => matcher.ignores(path))?.isException === false
}
