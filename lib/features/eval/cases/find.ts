import { isLockFile } from "../../review/change/harmless.ts"
import { authorsOf } from "./blame.ts"
import type { ChangedPath, Commit } from "./commits.ts"
import { commitsIn, pathsChangedBy } from "./commits.ts"
import { editsBetween } from "./edits.ts"
import { isBugFix, isSourceFile } from "./kinds.ts"

/** A fix, and the commit that brought its bug in. */
export interface Pair {
  fix: Commit
  guilty: Commit
}

/** A larger fix does more than mend one bug. Only its source files count. */
const LARGEST_FIX = { files: 3, lines: 80 }
/** A larger commit is mostly a rewrite or an import, whose lines are older than it is. */
const LARGEST_GUILTY = { files: 25, lines: 800 }
const COMMITS_AT_ONCE = 2000
const FIXES_AT_ONCE = 4

function isWithin(most: { files: number; lines: number }, changed: readonly ChangedPath[]): boolean {
  const lines = changed.reduce((sum, { added, removed }) => sum + added + removed, 0)
  return changed.length <= most.files && lines <= most.lines
}

/** The commit that wrote more than half of the lines that the fix changed. */
async function guiltyOf(root: string, fix: Commit, signal: AbortSignal): Promise<Commit | null> {
  const [parent = ""] = fix.parents
  const sources = (await pathsChangedBy(root, fix, signal)).filter(({ path }) => isSourceFile(path))
  if (!isWithin(LARGEST_FIX, sources)) return null
  const authors: (string | null)[] = []
  for (const { path, oldPath } of sources.filter(({ removed }) => removed > 0)) {
    // A file that the fix deletes has no second version, and no line that is more at fault than another.
    const edits = await editsBetween(root, `${parent}:${oldPath}`, `${fix.id}:${path}`, signal).catch(() => null)
    authors.push(...(await authorsOf(root, parent, oldPath, edits?.removed ?? [], signal)))
  }
  const id = authors.find((author) => 2 * authors.filter((other) => other === author).length > authors.length)
  const [guilty] = id ? await commitsIn(root, ["-1", id], signal) : []
  if (guilty?.parents.length !== 1) return null
  const changed = (await pathsChangedBy(root, guilty, signal)).filter(({ path }) => !isLockFile(path))
  return isWithin(LARGEST_GUILTY, changed) ? guilty : null
}

/** The history's bugs, the latest fix first. A commit stands for one bug, since its review would be the same for two. */
export async function* pairsIn(root: string, signal: AbortSignal): AsyncGenerator<Pair> {
  const seen = new Set<string>()
  for (let skip = 0; ; skip += COMMITS_AT_ONCE) {
    const commits = await commitsIn(root, [`--skip=${skip}`, `--max-count=${COMMITS_AT_ONCE}`, "HEAD"], signal)
    const fixes = commits.filter(({ parents, subject }) => parents.length === 1 && isBugFix(subject))
    while (fixes.length) {
      const some = fixes.splice(0, FIXES_AT_ONCE)
      // What git cannot blame, such as a submodule, is no case.
      const blamed = await Promise.all(some.map((fix) => guiltyOf(root, fix, signal).catch(() => null)))
      signal.throwIfAborted()
      for (const [index, fix] of some.entries()) {
        const guilty = blamed[index]
        if (!guilty || seen.has(guilty.id)) continue
        seen.add(guilty.id)
        yield { fix, guilty }
      }
    }
    if (commits.length < COMMITS_AT_ONCE) return
  }
}
