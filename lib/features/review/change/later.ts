import { parsePatch, structuredPatch } from "diff"
import type { ChangedFile } from "../schema.ts"

/* What has changed between two patches of one file, so that a later review need not read the rest again. */

/** Past this many changed lines the whole patch is no larger, and is quicker to give. */
const MAX_EDITS = 2000
/** Stands for a line that neither patch shows. A patch holds no NUL. */
const UNSEEN = "\0"

type Hunks = ReturnType<typeof parsePatch>[number]["hunks"]

const hunksOf = (patch: string): Hunks => parsePatch(patch).flatMap(({ hunks }) => hunks)
const headerOf = (patch: string): string => patch.slice(0, patch.search(/^@@|$(?![\s\S])/m))
const withoutIndex = (patch: string): string => patch.replace(/^index .*\n/m, "")
const sideOf = (lines: readonly string[], without: string): string[] =>
  lines.filter((line) => !line.startsWith(without) && !line.startsWith("\\")).map((line) => line.slice(1))

/** The old file, as far as these hunks show it. */
function oldLines(hunks: Hunks): string[] {
  const known: string[] = []
  for (const { oldStart, lines } of hunks)
    for (const [offset, line] of sideOf(lines, "+").entries()) known[oldStart - 1 + offset] = line
  return Array.from(known, (line, index) => line ?? `${UNSEEN}${index}`)
}

function applied(old: readonly string[], hunks: Hunks): string {
  let next = 0
  const stretches = hunks.flatMap(({ oldStart, oldLines: count, lines }) => {
    const before = old.slice(next, oldStart - 1)
    next = oldStart - 1 + count
    return [before, sideOf(lines, "-")]
  })
  return [...stretches, old.slice(next)].flatMap((lines) => lines.map((line) => `${line}\n`)).join("")
}

/** The patch from one reviewed text to the next. Both start from the same old file. Null if it cannot be had. */
function between(earlier: string, now: string, header: string): string | null {
  const [before, after] = [hunksOf(earlier), hunksOf(now)]
  const old = oldLines([...before, ...after])
  const options = { context: 3, maxEditLength: MAX_EDITS }
  const hunks = structuredPatch("", "", applied(old, before), applied(old, after), "", "", options)?.hunks
  const text = hunks?.map(
    ({ oldStart, oldLines: was, newStart, newLines, lines }) =>
      `@@ -${oldStart},${was} +${newStart},${newLines} @@\n${lines.join("\n").replace(/\0\d+/g, "…")}\n`,
  )
  return text?.length ? header + text.join("") : null
}

/** `undone` picks the earlier files that are back to how they began. */
export function changedSince(
  earlier: readonly ChangedFile[],
  now: readonly ChangedFile[],
  undone: (path: string) => boolean,
): ChangedFile[] {
  const before = new Map(earlier.map((file) => [file.path, file]))
  const plainHeader = (path: string): string => `--- a/${path}\n+++ b/${path}\n`
  const edited = now.flatMap((file): ChangedFile[] => {
    const old = before.get(file.path)
    if (!old || old.oldObject !== file.oldObject) return [file]
    if (withoutIndex(old.patch) === withoutIndex(file.patch)) return []
    const isSameKind = withoutIndex(headerOf(old.patch)) === withoutIndex(headerOf(file.patch))
    const patch = isSameKind ? between(old.patch, file.patch, plainHeader(file.path)) : null
    return [patch && patch.length < file.patch.length ? { ...file, patch } : file]
  })
  // What is taken back can break the rest of the change.
  const reverted = earlier
    .filter(({ path }) => undone(path))
    .map(({ path, patch }) => ({
      path,
      patch: between(patch, "", plainHeader(path)) ?? `The earlier change to ${path} has been undone.\n`,
    }))
  return [...edited, ...reverted]
}
