import { objectSizes } from "../../../workspace/git.ts"
import type { Guard } from "../../../workspace/guard.ts"
import { sizeLimit } from "../../../workspace/snapshot.ts"
import { findMissingObjects } from "../../../workspace/sources/partial-clone.ts"
import { changedEntries, type DiffEntry } from "./diff.ts"
import { findGenerated, findIgnored } from "./git-marks.ts"
import { leaveOutByName, leaveOutStored, leaveOutUnstored } from "./left-out.ts"
import type { PathTest } from "./patterns.ts"
import type { LeftOut, Sides } from "./schema.ts"

/* Which of a change's files the reviewers get. A file's content is fetched only if its name lets it in. */

export interface Selector {
  guard: Guard
  isWanted: PathTest
  isIgnored: PathTest
  /** The state whose .gitattributes say what is generated. */
  base: string
}

export interface Selection {
  sent: DiffEntry[]
  /** Deleted files whose text is not shown. No code comes in with them, so they leave no gap. */
  named: DiffEntry[]
  unsent: DiffEntry[]
  leftOut: LeftOut[]
  /** Every path that the change touches, reviewed or not. */
  touched: Set<string>
  /** It also edits code outside the paths that the user asked for. */
  editsElsewhere: boolean
}

/** The reviewers get all of the file, as if it were new. */
const asNewFile = (entry: DiffEntry): DiffEntry => ({ ...entry, oldPath: entry.path, old: null })

export async function selectFiles(
  selector: Selector,
  { from, to }: Sides,
  unstored: readonly string[],
): Promise<Selection> {
  const { guard, isWanted, isIgnored, base } = selector
  const { root } = guard.project
  const stored = (await changedEntries(root, { from, to })).filter(({ path }) => !unstored.includes(path))
  const touched = new Set([...stored.flatMap(({ path, oldPath }) => [path, oldPath]), ...unstored])
  const selection: Selection = { sent: [], named: [], unsent: [], leftOut: [], touched, editsElsewhere: false }
  if (touched.size === 0) return selection

  const deleted = stored.filter(({ now }) => !now).map(({ path }) => path)
  const [generated, missing, nowIgnored] = await Promise.all([
    findGenerated(root, base, [...touched]),
    findMissingObjects(root, ["--no-walk", from, to]),
    findIgnored(root, to, deleted),
  ])
  const byName = (path: string): LeftOut | undefined => leaveOutByName(path, isIgnored, generated)
  const leaveOut = (leftOut: LeftOut, entry?: DiffEntry): void => {
    selection.leftOut.push(leftOut)
    if (entry) selection.unsent.push(entry)
  }
  for (const path of unstored) {
    if (isWanted(path)) leaveOut(byName(path) ?? leaveOutUnstored(guard, path))
    else selection.editsElsewhere ||= !byName(path)
  }
  const entries = stored.flatMap((entry) => {
    const { path, oldPath } = entry
    // A rename is left out only if both of its names are.
    const leftOut = byName(oldPath) && byName(path)
    if (!isWanted(path) && !isWanted(oldPath)) selection.editsElsewhere ||= !leftOut
    else if (leftOut) leaveOut(leftOut, entry)
    // Nobody has read what comes from a path that reviews pass over.
    else return byName(oldPath) ? asNewFile(entry) : entry
    return []
  })

  const objects = entries.flatMap(({ old, now }) =>
    [old, now].flatMap((side) => (side?.kind === "repository" ? [] : (side?.id ?? []))),
  )
  await missing.fetch(objects)
  const sizes = await objectSizes(root, objects)
  for (const entry of entries) {
    const [oldSize = 0, size = 0] = [entry.old, entry.now].map((side) => sizes.get(side?.id ?? ""))
    const leftOut = leaveOutStored(guard, to, entry, size)
    const wasTooLarge = oldSize > sizeLimit(entry.oldPath)
    if (leftOut && (entry.now || !leftOut.gap)) leaveOut(leftOut, entry)
    else if (!entry.now && (leftOut || wasTooLarge || nowIgnored.has(entry.path))) selection.named.push(entry)
    else selection.sent.push(wasTooLarge ? asNewFile(entry) : entry)
  }
  return selection
}
