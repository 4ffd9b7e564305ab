import { isUtf8 } from "node:buffer"
import { lstatSync, readFileSync, type Stats } from "node:fs"
import { join, resolve } from "node:path"
import { LIMITS } from "../../../base/limits.ts"
import { Refusal } from "../../../base/refusal.ts"
import { blobAt, git, pathsIn } from "../../../workspace/git.ts"
import type { Guard } from "../../../workspace/guard.ts"
import type { Mask } from "../../../workspace/mask/mask.ts"
import { within } from "../../../workspace/paths.ts"
import { DISMISSED_FILE } from "../dismissals/file.ts"
import type { ReviewInput } from "../schema.ts"
import type { Comparison, DiffEntry } from "./diff.ts"
import { changedEntries, objectSizes, patchesOf, scratchIndex } from "./diff.ts"
import type { Head } from "./harmless.ts"
import { HEAD_BYTES, headOf, isBinaryAsset, isLockFile, isSecretFile } from "./harmless.ts"
import { otherVersions } from "./other-versions.ts"
import { maskedPatch, withLineEndsShown } from "./patch-text.ts"
import type { Target } from "./target.ts"

export interface FrozenChange extends Pick<ReviewInput, "status" | "changes" | "leftOut" | "credentials" | "differs"> {
  /** Every path that it touches, reviewed or not. */
  touched: Set<string>
}

/** Which of a change's files the user wants reviewed. */
export interface Selection {
  isWanted(path: string): boolean
  isIgnored(path: string): boolean
  labFolder: string
}

interface Collecting extends Selection {
  change: FrozenChange
  guard: Guard
  mask: Mask
  /** Where the files are after the change. Null is the work tree. */
  tree: string | null
}

type LeftOut = FrozenChange["leftOut"][number]

const SUBMODULE = "160000"
const SYMLINK = "120000"
const ABSENT = "000000"
/** A change cannot ignore the very file that says what is ignored. */
const SETTINGS_FILE = /(?:^|\/)\.opencode\/moot\.jsonc?$/
/** A patch with a line of a private key in it, or perhaps just with a long hash. */
const MAY_HOLD_KEY = /PRIVATE KEY|[A-Za-z0-9+/]{60}/
const TOO_LARGE = `it is over the limit of ${LIMITS.reviewFileBytes / 2 ** 20} MiB a file`
/** A file of the lab's own in a run's folder, such as "2027-01-02-topic/plans/a.md". */
const LAB_FILE = /^\d{4}-\d\d-\d\d-[^/]+\/.+\.(?:md|json|txt|patch)$/

export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path)
  } catch {
    // Deleted, or its folder has become a file.
    return undefined
  }
}

export function bytesOnDisk(path: string): Buffer | null {
  return statOf(path)?.isFile() ? readFileSync(path) : null
}

export const hashOf = (bytes: Buffer): string => Bun.SHA256.hash(bytes, "hex").slice(0, 32)

/** Why a file is not reviewed, as far as that is known without its patch. Under both names of a rename. */
function reasonToLeaveOut(
  { guard, tree, isIgnored }: Collecting,
  { path, oldPath, modes }: Pick<DiffEntry, "path" | "oldPath" | "modes">,
  storedBytes = 0,
): LeftOut | undefined {
  const gap = (reason: string): LeftOut => ({ path, reason, gap: true })
  const harmless = (reason: string): LeftOut => ({ path, reason, gap: false })
  const names = [path, oldPath]
  if (names.every((name) => name === DISMISSED_FILE)) return harmless("the result names what it dismisses")
  if (names.every((name) => isIgnored(name) && !SETTINGS_FILE.test(name))) return harmless("review.ignore names it")
  if (path.endsWith("/") || modes.includes(SUBMODULE))
    return gap("it is a submodule or another repository; review it in its own folder")
  const { root } = guard.project
  const stat = tree ? undefined : statOf(join(root, path))
  const head: Head = () => {
    if (tree) return modes[1] === ABSENT ? null : blobAt(root, tree, path, HEAD_BYTES)
    return stat?.isFile() ? headOf(join(root, path)) : null
  }
  const isLink = stat?.isSymbolicLink() || modes[1] === SYMLINK
  const refusal = names.map((name) => guard.nameFault(join(root, name))).find(Boolean)
  if (names.every((name) => isSecretFile(name, head))) return harmless(refusal ?? "it holds secrets")
  if (names.every(isLockFile)) return harmless("it is a lock file")
  if (!isLink && names.every((name) => isBinaryAsset(name, head))) return harmless("it is a binary asset")
  if (refusal) return gap(refusal)
  return Math.max(storedBytes, stat?.size ?? 0) > LIMITS.reviewFileBytes ? gap(TOO_LARGE) : undefined
}

/** Adds one file to the change, or says why it is not there. */
function addPatch(
  { change, guard, mask, tree }: Collecting,
  { path, oldPath, oldObject }: DiffEntry,
  bytes: Buffer,
): void {
  const { root } = guard.project
  if (bytes.length > LIMITS.reviewFileBytes) return void change.leftOut.push({ path, reason: TOO_LARGE, gap: true })
  if (bytes.includes(0)) {
    const reason = "it has NUL bytes, as UTF-16 text and programs do, and is no known kind of asset"
    return void change.leftOut.push({ path, reason, gap: true })
  }
  if (!isUtf8(bytes))
    change.leftOut.push({
      path,
      reason: "it is not UTF-8, so the reviewers could not read all of its characters",
      gap: true,
    })
  const file = tree ? null : bytesOnDisk(join(root, path))
  const whole = tree && MAY_HOLD_KEY.test(bytes.toString("latin1")) ? blobAt(root, tree, path) : file
  if (whole?.includes("PRIVATE KEY")) mask.learnKeysIn(whole.toString())
  const { patch, added } = maskedPatch(bytes.toString(), mask)
  change.changes.push({
    path,
    oldObject,
    patch: withLineEndsShown(patch),
    ...(oldPath !== path && { oldPath }),
    ...(file && { hash: hashOf(file) }),
  })
  change.credentials.push(...added.map((credential) => ({ ...credential, file: path })))
}

async function addEntries(collecting: Collecting, sides: Comparison, all: readonly DiffEntry[]): Promise<void> {
  const { change, guard, isWanted } = collecting
  const { root } = guard.project
  for (const { path, oldPath } of all) change.touched.add(path).add(oldPath)
  const entries = all.filter(({ path, oldPath }) => isWanted(path) || isWanted(oldPath))
  if (entries.length === 0) return
  const sizes = await objectSizes(
    root,
    entries.flatMap(({ objects }) => objects),
  )
  const reviewed = entries.filter((entry) => {
    const leftOut = reasonToLeaveOut(collecting, entry, Math.max(0, ...entry.objects.map((id) => sizes.get(id) ?? 0)))
    if (leftOut) change.leftOut.push(leftOut)
    return !leftOut
  })
  const used = change.changes.reduce((sum, { patch }) => sum + patch.length, 0)
  const patches = await patchesOf(root, sides, reviewed, LIMITS.reviewBytes - used)
  if (!patches)
    throw new Refusal(`The diff is over the limit of ${LIMITS.reviewBytes / 2 ** 20} MiB. Review it in smaller steps.`)
  for (const entry of reviewed) {
    const { path } = entry
    const bytes = patches.get(path)
    if (!bytes) throw new Refusal(`${path} changed while the diff was being read. Try again.`)
    addPatch(collecting, entry, bytes)
  }
}

async function untrackedFiles(root: string, labFolder: string): Promise<string[]> {
  const isLabFile = (path: string): boolean => LAB_FILE.test(within(resolve(root, labFolder), join(root, path)) ?? "")
  const paths = pathsIn(await git(root, ["ls-files", "--others", "--exclude-standard", "-z"])).filter(
    (path) => !isLabFile(path),
  )
  if (paths.length <= LIMITS.reviewFiles) return paths
  throw new Refusal(
    `There are ${paths.length} untracked files, and the limit is ${LIMITS.reviewFiles}. Add the generated ones to .gitignore.`,
  )
}

async function addWorkTree(collecting: Collecting, from: string): Promise<void> {
  const { change, guard, labFolder, isWanted } = collecting
  const { root } = guard.project
  const [untracked, status] = await Promise.all([
    untrackedFiles(root, labFolder),
    git(root, ["status", "--porcelain", "--ignore-submodules=none", "--untracked-files=normal"]),
  ])
  change.status = status
  for (const path of untracked) change.touched.add(path)
  // An untracked file is judged before git sees it, since it may be huge.
  const added = untracked.filter(isWanted).filter((path) => {
    const leftOut = reasonToLeaveOut(collecting, { path, oldPath: path, modes: [] })
    if (leftOut) change.leftOut.push(leftOut)
    return !leftOut
  })
  using scratch = await scratchIndex(root, added)
  const workTree = { args: [from], env: scratch.env }
  const index = { args: ["--cached", from] }
  const [inTree, inIndex] = await Promise.all([changedEntries(root, workTree), changedEntries(root, index)])
  await addEntries(collecting, workTree, inTree)
  // What was staged and then undone in the work tree would still be committed.
  const stagedOnly = inIndex.filter(({ path, oldPath }) => !change.touched.has(path) && !change.touched.has(oldPath))
  await addEntries(collecting, index, stagedOnly)
}

/** Freezes what is to be reviewed. */
export async function collectChanges(
  guard: Guard,
  mask: Mask,
  target: Target,
  selection: Selection,
): Promise<FrozenChange> {
  const { root } = guard.project
  const { from, tree } = target
  const change: FrozenChange = { status: "", changes: [], leftOut: [], credentials: [], touched: new Set() }
  const collecting = { ...selection, change, guard, mask, tree }
  const sides = { args: [from, tree ?? ""] }
  await (tree ? addEntries(collecting, sides, await changedEntries(root, sides)) : addWorkTree(collecting, from))
  return { ...change, differs: await otherVersions(root, target, change.changes) }
}
