import ignore from "ignore"
import { findStored, pathsIn, storedAmong, textAt, tryGit } from "../../../workspace/git.ts"
import { foldersAbove } from "../../../workspace/paths.ts"
import { ScratchIndex } from "../../../workspace/snapshot.ts"

/* What a state's .gitignore and .gitattributes files say of a path. */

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

/** Those of `paths` that `base` marks `linguist-generated`. The change's own marks do not count, or it could hide itself. */
export async function findGenerated(root: string, base: string, paths: readonly string[]): Promise<Set<string>> {
  const candidates = foldersAbove(paths).map((folder) => `${folder}.gitattributes`)
  const stored = await findStored(root, base, candidates)
  const entries = [...stored].map(([file, id]) => `100644 ${id}\t${file}`)
  if (entries.length === 0) return new Set()

  using index = new ScratchIndex(root)
  await index.git(["update-index", "-z", "--index-info"], entries)
  const fields = pathsIn(await index.git(["check-attr", "--cached", "-z", "--stdin", "linguist-generated"], paths))
  // Each path is answered with three fields: itself, the attribute and its value.
  return new Set(fields.filter((_, at) => at % 3 === 0 && ["set", "true"].includes(fields[at + 2] ?? "")))
}
