import { git } from "../../../workspace/git.ts"
import { isLockFile } from "../../review/change/harmless.ts"
import { blameLines } from "./blame.ts"
import { editsBetween } from "./edits.ts"
import { isBugFix, isSourceFile } from "./kinds.ts"

interface Commit {
  id: string
  parents: string[]
  subject: string
}

interface ChangedPath {
  path: string
  oldPath: string
  added: number
  removed: number
}

const LOG = ["log", "-z", "--no-show-signature", "--no-notes", "--encoding=UTF-8", "--format=%H %P%n%s"]

/** Newest first. `range` is what `git log` takes. */
async function listCommits(root: string, range: readonly string[], signal: AbortSignal): Promise<Commit[]> {
  const entries = (await git(root, [...LOG, ...range, "--"], { signal })).split("\0").filter(Boolean)
  return entries.map((entry) => {
    const [ids = "", subject = ""] = entry.split("\n")
    const [id = "", ...parents] = ids.trim().split(" ")
    return { id, parents, subject }
  })
}

/** "3\t1\tpath", or for a rename "3\t1\t", then both paths. A binary file has "-" for its counts. */
const NUMSTAT = /([\d-]+)\t([\d-]+)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g

async function listChangedPaths(root: string, { id }: Commit, signal: AbortSignal): Promise<ChangedPath[]> {
  const output = await git(root, ["diff-tree", "-r", "-z", "--no-commit-id", "--numstat", "-M", id], { signal })
  return [...output.matchAll(NUMSTAT)].map(([, added, removed, oldPath, path = ""]) => ({
    path,
    oldPath: oldPath ?? path,
    added: Number(added) || 0,
    removed: Number(removed) || 0,
  }))
}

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
async function findGuiltyCommit(root: string, fix: Commit, signal: AbortSignal): Promise<Commit | null> {
  const [parent = ""] = fix.parents
  const sources = (await listChangedPaths(root, fix, signal)).filter(({ path }) => isSourceFile(path))
  if (!isWithin(LARGEST_FIX, sources)) return null
  const authors: (string | null)[] = []
  for (const { path, oldPath } of sources.filter(({ removed }) => removed > 0)) {
    // A file that the fix deletes has no second version, and no line that is more at fault than another.
    const edits = await editsBetween(root, `${parent}:${oldPath}`, `${fix.id}:${path}`, signal).catch(() => null)
    authors.push(...(await blameLines(root, parent, oldPath, edits?.removed ?? [], signal)))
  }
  const id = authors.find((author) => 2 * authors.filter((other) => other === author).length > authors.length)
  const [guilty] = id ? await listCommits(root, ["-1", id], signal) : []
  if (guilty?.parents.length !== 1) return null
  const changed = (await listChangedPaths(root, guilty, signal)).filter(({ path }) => !isLockFile(path))
  return isWithin(LARGEST_GUILTY, changed) ? guilty : null
}

/** The history's bugs, the latest fix first. A commit stands for one bug, since its review would be the same for two. */
export async function* findPairs(root: string, signal: AbortSignal): AsyncGenerator<Pair> {
  const seen = new Set<string>()
  for (let skip = 0; ; skip += COMMITS_AT_ONCE) {
    const commits = await listCommits(root, [`--skip=${skip}`, `--max-count=${COMMITS_AT_ONCE}`, "HEAD"], signal)
    const fixes = commits.filter(({ parents, subject }) => parents.length === 1 && isBugFix(subject))
    while (fixes.length) {
      const some = fixes.splice(0, FIXES_AT_ONCE)
      // What git cannot blame, such as a submodule, is no case.
      const blamed = await Promise.all(some.map((fix) => findGuiltyCommit(root, fix, signal).catch(() => null)))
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
