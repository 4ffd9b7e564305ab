import { readFileSync, writeFileSync } from "node:fs"
import { join, relative } from "node:path"
import { runProcess } from "../../../base/process.ts"
import { Refusal } from "../../../base/refusal.ts"
import { TemporaryFolder } from "../../../base/temporary-folder.ts"
import { firstFew } from "../../../base/text.ts"
import type { Patched } from "../../../engine/index.ts"
import { foldersAbove, listFilesUnder } from "../../../workspace/paths.ts"
import { statOf } from "../../../workspace/snapshot.ts"
import { convertLineEndings } from "./line-endings.ts"
import type { Files, Original } from "./original.ts"

/* A candidate's patch on the user's files as they are now. */

const CONFLICT = Symbol("conflict")
const NAMES_SHOWN = 10

type Version = Buffer | null

const isSame = (a: Version, b: Version): boolean => (a && b ? a.equals(b) : a === b)

async function mergeTexts(
  versions: readonly [mine: Buffer, old: Buffer, theirs: Buffer],
): Promise<Buffer | typeof CONFLICT> {
  using folder = new TemporaryFolder()
  for (const [index, bytes] of versions.entries()) writeFileSync(join(folder.path, String(index)), bytes)
  // It refuses binary files, and counts the conflicts in its exit code.
  const { exit, stdout } = await runProcess(["git", "merge-file", "--stdout", "0", "1", "2"], { cwd: folder.path })
  return exit === 0 ? stdout : CONFLICT
}

async function mergeFile(onDisk: Version, old: Version, theirs: Version): Promise<Version | typeof CONFLICT> {
  if (isSame(onDisk, theirs)) return onDisk
  const mine = onDisk && convertLineEndings(onDisk, onDisk, old)
  if (isSame(mine, theirs)) return onDisk
  if (isSame(mine, old)) return theirs && convertLineEndings(theirs, old, onDisk)
  const merged = mine && old && theirs ? await mergeTexts([mine, old, theirs]) : CONFLICT
  return merged === CONFLICT ? merged : convertLineEndings(merged, old, onDisk)
}

/** The files to write, deletions first. It throws if the user's own edits stand in the way of any. */
export async function mergeIntoProject(original: Original, patch: Files): Promise<Patched["files"]> {
  const { root, entries } = original
  const olds = await original.read(patch.keys())
  const files: Patched["files"] = []
  const conflicts: string[] = []
  for (const [place, theirs] of patch) {
    const found = statOf(join(root, place))
    // A file may take the place of a folder whose every file the patch deletes, and the other way round.
    const isEmptied =
      found?.isDirectory() &&
      listFilesUnder(join(root, place)).every((path) => patch.get(relative(root, path)) === null)
    const stat = isEmptied ? undefined : found
    const above = foldersAbove([place]).map((folder) => folder.slice(0, -1))
    const isBlocked = above.some((folder) => statOf(join(root, folder))?.isFile() && patch.get(folder) !== null)
    const onDisk = stat?.isFile() ? readFileSync(join(root, place)) : null
    const merged =
      isBlocked || (stat && !onDisk)
        ? CONFLICT
        : await mergeFile(onDisk, olds.get(place) ?? null, theirs?.bytes ?? null)
    const keepsMode = theirs?.isExecutable === (entries.get(place)?.isExecutable ?? false)
    const isExecutable = keepsMode ? undefined : theirs?.isExecutable
    const hasMode = isExecutable === undefined || isExecutable === Boolean((stat?.mode ?? 0) & 0o100)
    if (merged === CONFLICT) conflicts.push(place)
    else if (!isSame(merged, onDisk) || !hasMode) files.push([place, merged && { bytes: merged, isExecutable }])
  }
  if (conflicts.length)
    throw new Refusal(
      `Nothing was changed, since the patch conflicts with what has changed since in: ${firstFew(conflicts, NAMES_SHOWN)}. Undo those edits, or solve again.`,
    )
  return files.sort(([, a], [, b]) => Number(Boolean(a)) - Number(Boolean(b)))
}
