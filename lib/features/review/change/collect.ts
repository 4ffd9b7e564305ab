import { isUtf8 } from "node:buffer"
import { LIMITS } from "../../../base/limits.ts"
import { Refusal } from "../../../base/refusal.ts"
import { blobAt } from "../../../workspace/git.ts"
import type { Guard } from "../../../workspace/guard.ts"
import type { Mask } from "../../../workspace/mask/mask.ts"
import { isNotebookName } from "../../../workspace/notebook.ts"
import { findMissingObjects } from "../../../workspace/partial-clone.ts"
import type { DiffEntry, Sides } from "./diff.ts"
import { changedEntries, objectSizes, readPatches } from "./diff.ts"
import { findGenerated } from "./generated.ts"
import { gap, leaveOutByName, leaveOutLfsPointer, leaveOutStored, leaveOutUnstored, onPurpose } from "./left-out.ts"
import { diffNotebook } from "./notebooks.ts"
import { maskedPatch, withLineEndsShown } from "./patch-text.ts"
import type { PathTest } from "./patterns.ts"
import type { ChangedFile, Credential, LeftOut } from "./schema.ts"
import type { Target } from "./target.ts"

/* The difference between two states, as reviewers get it. */

export interface FrozenChange {
  changes: ChangedFile[]
  leftOut: LeftOut[]
  credentials: Credential[]
  /** Every path that it touches, reviewed or not. */
  touched: Set<string>
  /** It also edits code outside the paths that the user asked for. */
  editsElsewhere: boolean
}

/** Which of a change's files are reviewed, and how they are made fit to send. */
export interface Collector {
  guard: Guard
  mask: Mask
  isWanted: PathTest
  isIgnored: PathTest
  /** The state whose .gitattributes say what is generated. */
  base: string
}

/** A patch with a line of a private key in it, or perhaps just with a long hash. */
const MAY_HOLD_KEY = /PRIVATE KEY|[A-Za-z0-9+/]{60}/

function addPatch(change: FrozenChange, { guard, mask }: Collector, to: string, entry: DiffEntry, bytes: Buffer): void {
  const { root } = guard.project
  const { path, oldPath } = entry
  const unreadable =
    leaveOutLfsPointer(root, to, entry, bytes) ??
    (bytes.length > LIMITS.reviewFileBytes
      ? gap(path, `it is over the limit of ${LIMITS.reviewFileBytes / 2 ** 20} MiB a file`)
      : undefined) ??
    (bytes.includes(0)
      ? gap(path, "it has NUL bytes, as UTF-16 text and programs do, and is no known kind of asset")
      : undefined)
  if (unreadable) return void change.leftOut.push(unreadable)
  if (!isUtf8(bytes))
    change.leftOut.push(gap(path, "it is not UTF-8, so the reviewers could not read all of its characters"))
  const whole = MAY_HOLD_KEY.test(bytes.toString("latin1")) ? blobAt(root, to, path) : null
  if (whole?.includes("PRIVATE KEY")) mask.learnKeysIn(whole.toString())
  const { patch, added } = maskedPatch(bytes.toString(), mask)
  change.changes.push({ path, patch: withLineEndsShown(patch), ...(oldPath !== path && { oldPath }) })
  change.credentials.push(...added.map((credential) => ({ ...credential, file: path })))
}

/** Notes what is left out, and gives the entries that remain. Content is fetched only for files whose name lets them in. */
async function selectEntries(
  change: FrozenChange,
  { guard, isWanted, isIgnored, base }: Collector,
  { from, to }: Sides,
  unstored: readonly string[],
): Promise<DiffEntry[]> {
  const { root } = guard.project
  const stored = (await changedEntries(root, { from, to })).filter(({ path }) => !unstored.includes(path))
  const all = [...stored, ...unstored.map((path) => ({ path, oldPath: path }))]
  for (const { path, oldPath } of all) change.touched.add(path).add(oldPath)
  if (all.length === 0) return []
  const [generated, missing] = await Promise.all([
    findGenerated(root, base, [...change.touched]),
    findMissingObjects(root, [from, to]),
  ])
  const isLetIn = (entry: Pick<DiffEntry, "path" | "oldPath">): boolean => {
    const leftOut = leaveOutByName(entry, isIgnored, generated)
    const isAskedFor = isWanted(entry.path) || isWanted(entry.oldPath)
    if (leftOut && isAskedFor) change.leftOut.push(leftOut)
    change.editsElsewhere ||= !leftOut && !isAskedFor
    return !leftOut && isAskedFor
  }
  for (const path of unstored) if (isLetIn({ path, oldPath: path })) change.leftOut.push(leaveOutUnstored(guard, path))
  const entries = stored.filter(isLetIn)
  const objects = entries.flatMap((entry) => entry.objects)
  await missing.fetch(objects)
  const sizes = await objectSizes(root, objects)
  return entries.filter((entry) => {
    const leftOut = leaveOutStored(guard, to, entry, Math.max(0, ...entry.objects.map((id) => sizes.get(id) ?? 0)))
    if (leftOut) change.leftOut.push(leftOut)
    return !leftOut
  })
}

/** Null once the patches pass `maxBytes` together. */
export async function collectWithin(
  collector: Collector,
  sides: Sides,
  maxBytes: number,
  unstored: readonly string[] = [],
): Promise<FrozenChange | null> {
  const { root } = collector.guard.project
  const change: FrozenChange = { changes: [], leftOut: [], credentials: [], touched: new Set(), editsElsewhere: false }
  const entries = await selectEntries(change, collector, sides, unstored)
  const notebooks = new Map<string, Buffer | null>()
  for (const entry of entries.filter(({ path }) => isNotebookName(path))) {
    const notebook = await diffNotebook(root, sides, entry, collector.mask)
    if (notebook) notebooks.set(entry.path, notebook.patch)
    change.credentials.push(...(notebook?.credentials ?? []))
  }
  const left = [...notebooks.values()].reduce((room, patch) => room - (patch?.length ?? 0), maxBytes)
  const texts =
    left < 0
      ? null
      : await readPatches(
          root,
          sides,
          entries.filter(({ path }) => !notebooks.has(path)),
          left,
        )
  if (!texts) return null
  for (const entry of entries) {
    const patch = texts.get(entry.path) ?? notebooks.get(entry.path)
    if (patch === undefined) throw new Error(`git gave no patch for ${entry.path}.`)
    if (patch) addPatch(change, collector, sides.to, entry, patch)
    else change.leftOut.push(onPurpose(entry.path, "only the notebook's outputs or metadata changed"))
  }
  change.leftOut.sort((a, b) => (a.path < b.path ? -1 : 1))
  return change
}

/** Freezes what is to be reviewed. */
export async function collectChange(collector: Collector, target: Target): Promise<FrozenChange> {
  const change = await collectWithin(collector, target, LIMITS.reviewBytes, target.workTree?.unstored)
  if (change) return change
  throw new Refusal(`The diff is over the limit of ${LIMITS.reviewBytes / 2 ** 20} MiB. Review it in smaller steps.`)
}
