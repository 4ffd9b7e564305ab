import { git, pathsIn } from "../../../workspace/git.ts"
import { foldersAbove } from "./patterns.ts"
import { ScratchIndex } from "./snapshot.ts"

/** Those of `paths` that `base` marks `linguist-generated`. The change's own marks do not count, or it could hide itself. */
export async function findGenerated(root: string, base: string, paths: readonly string[]): Promise<Set<string>> {
  const files = foldersAbove(paths.filter((path) => !path.includes("\n"))).map((folder) => `${folder}.gitattributes`)
  const stdin = files.map((file) => `${base}:${file}\n`).join("")
  const answers = (await git(root, ["cat-file", "--batch-check"], { stdin })).split("\n")
  const entries = files.flatMap((file, at) => {
    const id = /^(\w+) blob \d+$/.exec(answers[at] ?? "")?.[1]
    return id ? `100644 ${id}\t${file}` : []
  })
  if (entries.length === 0) return new Set()

  using index = new ScratchIndex(root)
  await index.git(["update-index", "-z", "--index-info"], entries)
  const fields = pathsIn(await index.git(["check-attr", "--cached", "-z", "--stdin", "linguist-generated"], paths))
  // Each path is answered with three fields: itself, the attribute and its value.
  return new Set(fields.filter((_, at) => at % 3 === 0 && ["set", "true"].includes(fields[at + 2] ?? "")))
}
