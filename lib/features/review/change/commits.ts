import { Refusal } from "../../../base/refusal.ts"
import { commitOf, git, tryGit } from "../../../workspace/git.ts"

/* Questions about the history that the kinds of review share. */

export const shortId = (commit: string): string => commit.slice(0, 8)

export async function emptyTree(root: string): Promise<string> {
  return (await git(root, ["hash-object", "-t", "tree", "--stdin"])).trim()
}

export async function requireCommit(root: string, name: string, flag: string): Promise<string> {
  const commit = await commitOf(root, name)
  if (!commit) throw new Refusal(`${flag} ${name} is not a commit, branch or tag of this repository.`)
  return commit
}

export async function findFork(root: string, base: string, tip: string): Promise<string | null> {
  return (await tryGit(root, ["merge-base", base, tip]))?.trim() ?? null
}

export async function requireFork(root: string, base: string, tip: string, said: string): Promise<string> {
  const fork = await findFork(root, base, tip)
  if (!fork) throw new Refusal(`${said} shares no history with it here. In a shallow clone, fetch more of it.`)
  return fork
}

export async function countCommits(root: string, from: string, to: string): Promise<number> {
  return Number(await git(root, ["rev-list", "--count", `${from}..${to}`, "--"]))
}

/** A first commit starts from nothing. The edge of a shallow clone only looks like one. */
export async function firstParent(root: string, commit: string): Promise<string> {
  const parent = /^parent (\w+)/m.exec((await git(root, ["cat-file", "commit", commit])).split("\n\n")[0] ?? "")?.[1]
  if (!parent) return emptyTree(root)
  if (await commitOf(root, parent)) return parent
  throw new Refusal(`This clone lacks the parent of ${shortId(commit)}. Fetch more of its history.`)
}

/** The commits that stand between two merges are nobody's, and need no name of the user's. */
const NOBODY = ["user.name=moot", "user.email=moot@localhost", "commit.gpgSign=false"]

/**
 * What git makes of these commits by itself, conflict markers and all, so that what differs from it is a person's own work.
 * Null where git cannot say, as before version 2.38.
 */
export async function mergeAutomatically(root: string, commits: readonly string[]): Promise<string | null> {
  // The markers name the sides, so a fixed order gives the same tree before and after the merge is committed.
  const [first, second, ...rest] = commits.toSorted()
  if (!first || !second) return first ?? null
  const merge = ["merge-tree", "--write-tree", "--no-messages", "--allow-unrelated-histories", first, second]
  const tree = /^\w+/.exec((await tryGit(root, merge, { okCodes: [1] })) ?? "")?.[0]
  if (!tree || rest.length === 0) return tree ?? null
  const merged = await git(root, ["commit-tree", "-p", first, "-p", second, "-m", "merge", tree], { config: NOBODY })
  return mergeAutomatically(root, [merged.trim(), ...rest])
}
