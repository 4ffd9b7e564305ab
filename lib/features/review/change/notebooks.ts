import { git } from "../../../workspace/git.ts"
import { notebookCells } from "../../../workspace/notebook.ts"
import { type DiffEntry, diffBlobs } from "./diff.ts"
import { type FileDiff, patchHeader } from "./patch-text.ts"

/** A notebook's change as the change of its cells. Null if either side is no notebook, and so is reviewed as text. */
export async function diffNotebook(
  root: string,
  entry: DiffEntry,
  oldBytes: Buffer,
  bytes: Buffer,
): Promise<FileDiff | null> {
  const [old, now] = [oldBytes, bytes].map((side) => (side.length ? notebookCells(side) : ""))
  if (typeof old !== "string" || typeof now !== "string") return null
  const store = async (stdin: string): Promise<string> =>
    (await git(root, ["hash-object", "-w", "--stdin"], { stdin })).trim()
  const hunks = old === now ? "" : await diffBlobs(root, ...(await Promise.all([store(old), store(now)])))
  return { old, now, patch: patchHeader(entry, "A notebook, shown as its cells, without outputs.") + hunks }
}
