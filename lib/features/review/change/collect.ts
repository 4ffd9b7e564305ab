import { isUtf8 } from "node:buffer"
import { lstatSync, readFileSync, type Stats } from "node:fs"
import { join, resolve } from "node:path"
import { LIMITS } from "../../../base/limits.ts"
import { isRepository } from "../../../base/project.ts"
import { Refusal } from "../../../base/refusal.ts"
import { git, pathsIn } from "../../../workspace/git.ts"
import type { Guard } from "../../../workspace/guard.ts"
import type { Mask } from "../../../workspace/mask/mask.ts"
import { within } from "../../../workspace/paths.ts"
import type { ReviewInput } from "../schema.ts"
import {
  type Comparison,
  changedEntries,
  type DiffEntry,
  objectSizes,
  patchesOf,
  scratchIndex,
  startingPoint,
} from "./diff.ts"
import { isBinaryAsset, isLockFile, isSecretFile } from "./harmless.ts"
import { maskedPatch, withLineEndsShown } from "./patch-text.ts"

export interface FrozenChange extends Pick<ReviewInput, "base" | "status" | "changes" | "leftOut" | "credentials"> {
  /** The commit that the change starts from. */
  from: string
  /** Every path that it touches, reviewed or not. */
  touched: Set<string>
}

type LeftOut = FrozenChange["leftOut"][number]

const SUBMODULE = "160000"
const TOO_LARGE = `it is over the limit of ${LIMITS.reviewFileBytes / 2 ** 20} MiB a file`
/** A file of the lab's own in a run's folder, such as "2027-01-02-topic/plans/a.md". */
const LAB_FILE = /^\d{4}-\d\d-\d\d-[^/]+\/.+\.(?:md|json|txt|patch)$/

function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path)
  } catch {
    // Deleted, or its folder has become a file.
    return undefined
  }
}

const hashOf = (bytes: Buffer): string => Bun.SHA256.hash(bytes, "hex").slice(0, 32)

/** Why a file is not reviewed, as far as that is known without its patch. Under both names of a rename. */
function reasonToLeaveOut(guard: Guard, { path, oldPath, modes }: DiffEntry, storedBytes = 0): LeftOut | undefined {
  const gap = (reason: string): LeftOut => ({ path, reason, gap: true })
  const harmless = (reason: string): LeftOut => ({ path, reason, gap: false })
  if (path.endsWith("/") || modes.includes(SUBMODULE))
    return gap("it is a submodule or another repository; review it in its own folder")
  const { root } = guard.project
  const stat = statOf(join(root, path))
  const onDisk = stat?.isFile() ? join(root, path) : null
  const names = [path, oldPath]
  const refusal = names.map((name) => guard.nameFault(join(root, name))).find(Boolean)
  if (names.every((name) => isSecretFile(name, onDisk))) return harmless(refusal ?? "it holds secrets")
  if (names.every(isLockFile)) return harmless("it is a lock file")
  if (!stat?.isSymbolicLink() && names.every((name) => isBinaryAsset(name, onDisk)))
    return harmless("it is a binary asset")
  if (refusal) return gap(refusal)
  return Math.max(storedBytes, stat?.size ?? 0) > LIMITS.reviewFileBytes ? gap(TOO_LARGE) : undefined
}

/** Adds one file to the change, or says why it is not there. */
function addPatch(change: FrozenChange, root: string, mask: Mask, path: string, bytes: Buffer): void {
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
  const file = statOf(join(root, path))?.isFile() ? readFileSync(join(root, path)) : null
  if (file?.includes("PRIVATE KEY")) mask.learnKeysIn(file.toString())
  const { patch, added } = maskedPatch(bytes.toString(), mask)
  change.changes.push({ path, patch: withLineEndsShown(patch), ...(file && { hash: hashOf(file) }) })
  change.credentials.push(...added.map((credential) => ({ ...credential, file: path })))
}

async function addEntries(
  change: FrozenChange,
  guard: Guard,
  mask: Mask,
  sides: Comparison,
  entries: readonly DiffEntry[],
): Promise<void> {
  const { root } = guard.project
  if (entries.length === 0) return
  const sizes = await objectSizes(
    root,
    entries.flatMap(({ objects }) => objects),
  )
  const reviewed = entries.filter((entry) => {
    change.touched.add(entry.path).add(entry.oldPath)
    const leftOut = reasonToLeaveOut(guard, entry, Math.max(0, ...entry.objects.map((id) => sizes.get(id) ?? 0)))
    if (leftOut) change.leftOut.push(leftOut)
    return !leftOut
  })
  const used = change.changes.reduce((sum, { patch }) => sum + patch.length, 0)
  const patches = await patchesOf(root, sides, reviewed, LIMITS.reviewBytes - used)
  if (!patches)
    throw new Refusal(`The diff is over the limit of ${LIMITS.reviewBytes / 2 ** 20} MiB. Review it in smaller steps.`)
  for (const { path } of reviewed) {
    const bytes = patches.get(path)
    if (!bytes) throw new Refusal(`${path} changed while the diff was being read. Try again.`)
    addPatch(change, root, mask, path, bytes)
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

/** Freezes what is to be reviewed: all uncommitted changes, and with `base` also the commits since the branch left it. */
export async function collectChanges(
  guard: Guard,
  mask: Mask,
  base: string | undefined,
  labFolder: string,
): Promise<FrozenChange> {
  const { root } = guard.project
  if (!isRepository(root)) throw new Refusal(`${root} is not in a git repository, so it has no changes to review.`)
  const [from, untracked, status] = await Promise.all([
    startingPoint(root, base),
    untrackedFiles(root, labFolder),
    git(root, ["status", "--porcelain", "--ignore-submodules=none", "--untracked-files=normal"]),
  ])
  // An untracked file is judged before git sees it, since it may be huge.
  const leftOut = untracked.flatMap(
    (path) => reasonToLeaveOut(guard, { path, oldPath: path, modes: [], objects: [] }) ?? [],
  )
  const refused = new Set(leftOut.map(({ path }) => path))
  const change: FrozenChange = {
    base: base ?? null,
    status,
    changes: [],
    leftOut,
    credentials: [],
    from,
    touched: new Set(untracked),
  }

  using scratch = await scratchIndex(
    root,
    untracked.filter((path) => !refused.has(path)),
  )
  const workTree = { args: [from], env: scratch.env }
  const index = { args: ["--cached", from] }
  const [inTree, inIndex] = await Promise.all([changedEntries(root, workTree), changedEntries(root, index)])
  await addEntries(change, guard, mask, workTree, inTree)
  // What was staged and then undone in the work tree would still be committed.
  const stagedOnly = inIndex.filter(({ path, oldPath }) => !change.touched.has(path) && !change.touched.has(oldPath))
  await addEntries(change, guard, mask, index, stagedOnly)
  return change
}

/** A reviewed file's masked text, if the work tree still has it as it was. The log keeps only what findings need of it. */
export function reviewedText(root: string, mask: Mask, { path, hash }: ReviewInput["changes"][number]): string | null {
  const bytes = hash && statOf(join(root, path))?.isFile() ? readFileSync(join(root, path)) : null
  return bytes && hashOf(bytes) === hash ? mask.apply(bytes.toString()).replaceAll("\r\n", "\n") : null
}
