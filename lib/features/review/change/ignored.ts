import ignore from "ignore"
import { pathsIn, storedAmong, textAt, tryGit } from "../../../workspace/git.ts"
import { foldersAbove } from "./patterns.ts"

/** Those of `paths` that git ignores, on this machine or by the .gitignore files of `state`. */
export async function findIgnored(root: string, state: string, paths: readonly string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set()
  // "./" keeps a name that begins with a colon from being read as a pathspec.
  const options = { stdin: paths.map((path) => `./${path}\0`).join(""), okCodes: [1], globs: true }
  const here = await tryGit(root, ["check-ignore", "--no-index", "-z", "--stdin"], options)
  const candidates = foldersAbove(paths).map((folder) => `${folder}.gitignore`)
  const ignored = new Set(pathsIn(here ?? "").map((path) => path.slice(2)))
  for (const file of await storedAmong(root, state, candidates)) {
    const folder = file.slice(0, -".gitignore".length)
    const rules = ignore({ allowRelativePaths: true }).add((await textAt(root, state, file)) ?? "")
    for (const path of paths) if (path.startsWith(folder) && rules.ignores(path.slice(folder.length))) ignored.add(path)
  }
  return ignored
}
