import { isUtf8 } from "node:buffer"
import { LIMITS } from "../../../base/limits.ts"
import { Refusal } from "../../../base/refusal.ts"
import { chunk } from "../../../base/tokens.ts"
import { git, readBlobs } from "../../../workspace/git.ts"
import type { Mask } from "../../../workspace/mask/mask.ts"
import { isNotebookName, notebookCells } from "../../../workspace/notebook.ts"
import { CredentialScan } from "./credentials.ts"
import { type DiffEntry, diffBlobs, readPatches } from "./diff.ts"
import { gap, leaveOutLfsPointer, onPurpose } from "./left-out.ts"
import { type FileDiff, maskPatch, patchHeader, wholeFilePatch, withLineEndsShown } from "./patch-text.ts"
import type { ChangedFile, Credential, LeftOut, Sides, Target } from "./schema.ts"
import { type Selection, type Selector, selectFiles } from "./select.ts"

/* The difference between two states, as reviewers get it. */

export interface Edits extends Pick<Selection, "leftOut" | "touched" | "editsElsewhere"> {
  changes: ChangedFile[]
}

export interface FrozenChange extends Edits {
  credentials: Credential[]
}

export interface Collector extends Selector {
  mask: Mask
}

/** A change that is ready to be reviewed. */
export interface Subject extends FrozenChange {
  target: Target
  collector: Collector
  /** The paths of --path, from the root. */
  scope: string[]
}

const FILES_AT_ONCE = 50
const NO_BYTES = Buffer.alloc(0)

interface FileBytes {
  old: Buffer
  now: Buffer
  /** Git's own, unless the file is shown in another way. */
  patch: Buffer | undefined
}

const namedOnly = (entry: DiffEntry): string => patchHeader(entry, "Deleted. Its text is not shown.")

/** A notebook's change as the change of its cells. Null if either side is no notebook, and so is reviewed as text. */
async function diffNotebook(root: string, entry: DiffEntry, bytes: FileBytes): Promise<FileDiff | null> {
  const [old, now] = [bytes.old, bytes.now].map((side) => (side.length ? notebookCells(side) : ""))
  if (typeof old !== "string" || typeof now !== "string") return null
  const store = async (stdin: string): Promise<string> =>
    (await git(root, ["hash-object", "-w", "--stdin"], { stdin })).trim()
  const hunks = old === now ? "" : await diffBlobs(root, ...(await Promise.all([store(old), store(now)])))
  return { old, now, patch: patchHeader(entry, "A notebook, shown as its cells, without outputs.") + hunks }
}

/** What the reviewers get of one file, and why any of it is left out. */
async function diffFile(
  root: string,
  entry: DiffEntry,
  bytes: FileBytes,
): Promise<{ diff?: FileDiff; leftOut?: LeftOut }> {
  const { path, oldPath } = entry
  const { old, now, patch } = bytes
  const cells = isNotebookName(path) ? await diffNotebook(root, entry, bytes) : null
  if (cells?.old === cells?.now && cells && entry.old && entry.now && path === oldPath)
    return { leftOut: onPurpose(path, "only the notebook's outputs or metadata changed") }
  if (cells) return { diff: cells }
  const pointer = leaveOutLfsPointer(entry, now)
  if (pointer) return { leftOut: pointer }
  if (now.includes(0))
    return { leftOut: gap(path, "it has NUL bytes, as UTF-16 text and programs do, and is no known kind of asset") }
  if (!entry.now && (old.includes(0) || !patch)) return { diff: { old: "", now: "", patch: namedOnly(entry) } }

  const text = now.toString()
  const isDiffable = patch && !old.includes(0)
  const diff = isDiffable ? { old: old.toString(), now: text, patch: patch.toString() } : wholeFilePatch(entry, text)
  if (isUtf8(now) || isUtf8(patch ?? now)) return { diff }
  return { diff, leftOut: gap(path, "it is not UTF-8, so the reviewers could not read all of its characters") }
}

/** Null once the patches pass `maxBytes` together. */
async function readFiles(
  { guard, mask }: Collector,
  sides: Sides,
  selection: Selection,
  maxBytes: number,
  scan?: CredentialScan,
): Promise<Edits | null> {
  const { root } = guard.project
  const { sent, named, touched, editsElsewhere } = selection
  const leftOut = [...selection.leftOut]
  const changes = named.map((entry): ChangedFile => ({ path: entry.path, patch: namedOnly(entry) }))
  const texts = sent.filter(({ path }) => !isNotebookName(path))
  const patches = await readPatches(root, sides, texts, maxBytes)
  if (!patches) return null
  for (const some of chunk(sent, FILES_AT_ONCE)) {
    const ids = some.flatMap(({ old, now }) => [old?.id ?? [], now?.id ?? []].flat())
    const blobs = new Map(await Array.fromAsync(readBlobs(root, ids)))
    for (const entry of some) {
      const { path, oldPath } = entry
      const [old = NO_BYTES, now = NO_BYTES] = [entry.old, entry.now].map((side) => blobs.get(side?.id ?? ""))
      const file = await diffFile(root, entry, { old, now, patch: patches.get(path) })
      const isTooLong = (file.diff?.patch.length ?? 0) > LIMITS.reviewFileBytes
      if (isTooLong)
        leftOut.push(gap(path, `its diff is over the limit of ${LIMITS.reviewFileBytes / 2 ** 20} MiB a file`))
      else if (file.leftOut) leftOut.push(file.leftOut)
      if (file.diff && !isTooLong) {
        const [oldFile, newFile] = [mask.applyToFile(file.diff.old), mask.applyToFile(file.diff.now)]
        const patch = withLineEndsShown(maskPatch(file.diff, oldFile, newFile))
        changes.push({ path, patch, ...(oldPath !== path && { oldPath }) })
        scan?.noteSent(path, file.diff.old, oldFile, newFile)
      }
      if (!file.diff || isTooLong || isNotebookName(path)) scan?.noteUnsent(path, now, () => old)
    }
  }
  if (changes.reduce((sum, { patch }) => sum + patch.length, 0) > maxBytes) return null
  const byPath = (a: { path: string }, b: { path: string }): number => (a.path < b.path ? -1 : 1)
  return { changes: changes.sort(byPath), leftOut: leftOut.sort(byPath), touched, editsElsewhere }
}

/** Null if the patches are over `maxBytes` together. */
export async function collectEdits(collector: Collector, sides: Sides, maxBytes: number): Promise<Edits | null> {
  return readFiles(collector, sides, await selectFiles(collector, sides, []), maxBytes)
}

/** Freezes what is to be reviewed. With `isNarrowed`, the commits' other files are none of its business. */
export async function collectChange(collector: Collector, target: Target, isNarrowed = false): Promise<FrozenChange> {
  const unstored = target.workTree?.unstored ?? []
  const scan = new CredentialScan(collector.guard, collector.mask)
  const selection = await selectFiles(collector, target, unstored)
  const edits = await readFiles(collector, target, selection, LIMITS.reviewBytes, scan)
  if (!edits)
    throw new Refusal(`The diff is over the limit of ${LIMITS.reviewBytes / 2 ** 20} MiB. Review it in smaller steps.`)

  await scan.noteStored(target, selection.unsent)
  for (const path of unstored.filter(collector.isWanted)) scan.noteOnDisk(path, target.from)
  const scanned = new Set([...selection.sent, ...selection.unsent].flatMap(({ now }) => now?.id ?? []))
  if (!isNarrowed) await scan.noteCommits(target.commits, target.from, scanned)
  return { ...edits, credentials: scan.added }
}
