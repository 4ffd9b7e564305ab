import { findStored, pathsIn } from "../../../workspace/git.ts"
import { foldersAbove } from "./patterns.ts"
import { ScratchIndex } from "./snapshot.ts"

/** Those of `paths` that `base` marks `linguist-generated`. The change's own marks do not count, or it could hide itself. */
export async function findGenerated(root: string, base: string, paths: readonly string[]): Promise<Set<string>> {
  const stored = await findStored(
    root,
    base,
    foldersAbove(paths).map((folder) => `${folder}.gitattributes`),
  )
  const entries = [...stored].map(([file, id]) => `100644 ${id}\t${file}`)
  if (entries.length === 0) return new Set()

  using index = new ScratchIndex(root)
  await index.git(["update-index", "-z", "--index-info"], entries)
  const fields = pathsIn(await index.git(["check-attr", "--cached", "-z", "--stdin", "linguist-generated"], paths))
  // Each path is answered with three fields: itself, the attribute and its value.
  return new Set(fields.filter((_, at) => at % 3 === 0 && ["set", "true"].includes(fields[at + 2] ?? "")))
}
