import { blobAt, git } from "../../../workspace/git.ts"
import type { Mask } from "../../../workspace/mask/mask.ts"
import { notebookCells } from "../../../workspace/notebook.ts"
import type { DiffEntry, Sides } from "./diff.ts"
import { diffBlobs } from "./diff.ts"
import type { Credential } from "./schema.ts"

export interface NotebookChange {
  /** Null if only outputs or metadata differ. */
  patch: Buffer | null
  /** Those that the outputs add. No reviewer gets the outputs, but they would be committed. */
  credentials: Credential[]
}

/** A notebook's change as the change of its cells. Null if either side is no notebook, and so is reviewed as text. */
export async function diffNotebook(
  root: string,
  { from, to }: Sides,
  { path, oldPath }: DiffEntry,
  mask: Mask,
): Promise<NotebookChange | null> {
  const [old, now] = [blobAt(root, from, oldPath), blobAt(root, to, path)]
  const [oldCells, cells] = [old, now].map((bytes) => (bytes.length ? notebookCells(bytes) : ""))
  if (typeof oldCells !== "string" || typeof cells !== "string") return null

  const text = now.toString()
  const added = mask
    .find(text)
    .filter(({ start, end }) => !old.includes(text.slice(start, end)) && !cells.includes(text.slice(start, end)))
  const kinds = new Set(added.flatMap(({ kind }) => kind ?? []))
  const credentials = [...kinds].map((kind) => ({ file: path, line: 1, quote: "(in the notebook's outputs)", kind }))
  if (oldCells === cells && oldPath === path) return { patch: null, credentials }

  const store = async (stdin: string): Promise<string> =>
    (await git(root, ["hash-object", "-w", "--stdin"], { stdin })).trim()
  const hunks = await diffBlobs(root, ...(await Promise.all([store(oldCells), store(cells)])))
  const header = [
    `diff --git a/${oldPath} b/${path}`,
    "(A notebook, shown as its cells, without outputs.)",
    `--- ${old.length ? `a/${oldPath}` : "/dev/null"}`,
    `+++ ${now.length ? `b/${path}` : "/dev/null"}`,
  ]
  return { patch: Buffer.from(`${header.join("\n")}\n${hunks}`), credentials }
}
