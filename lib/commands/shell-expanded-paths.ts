import { existsSync } from "node:fs"
import { dirname, extname, resolve } from "node:path"
import type { WantedPath } from "../inputs/wanted.ts"

/* A shell expands `*.ts` before `moot` sees it, and the paths after the first would pass for words of the topic. */

const PATH_FLAGS = ["--file", "--path"]

/**
 * Repeats a path's flag before each further path that its glob left behind it.
 * `inText` are the paths that stand side by side in the topic.
 */
export function attachShellExpandedPaths(given: string[], directory: string): { args: string[]; inText: WantedPath[] } {
  const isPath = (word = ""): boolean => /[^./]/.test(word) && existsSync(resolve(directory, word))
  const isFlagOrEnd = (word?: string): boolean => word === undefined || word.startsWith("--")
  const args: string[] = []
  const inText: WantedPath[] = []
  for (let at = 0; at < given.length; at++) {
    const word = given[at] ?? ""
    const first = given[at + 1] ?? ""
    args.push(word)
    if (!PATH_FLAGS.includes(word) || !isPath(first)) {
      if (isPath(word) && (isPath(first) || isPath(given[at - 1]))) inText.push({ path: word, isGuess: true })
      continue
    }
    const rest = given.slice(at + 2)
    const count = rest.findIndex((each) => !isPath(each))
    const paths = count < 0 ? rest : rest.slice(0, count)
    const after = rest[paths.length]
    // In `--file a.ts README.md is wrong`, the second path begins the topic.
    const isAlike = (path: string): boolean =>
      extname(path) === extname(first) || (dirname(path) !== "." && dirname(path) === dirname(first))
    const isCertain = paths.length > 1 || isFlagOrEnd(after) || after?.includes(" ")
    const expanded = isCertain || paths.every(isAlike) ? paths : []
    args.push(first, ...expanded.flatMap((path) => [word, path]))
    at += 1 + expanded.length
  }
  return { args, inText }
}
