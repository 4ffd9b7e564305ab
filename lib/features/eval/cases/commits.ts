import { git } from "../../../workspace/git.ts"

export interface Commit {
  id: string
  parents: string[]
  subject: string
}

export interface ChangedPath {
  path: string
  oldPath: string
  added: number
  removed: number
}

const LOG = ["log", "-z", "--no-show-signature", "--no-notes", "--encoding=UTF-8", "--format=%H %P%n%s"]

/** Newest first. `range` is what `git log` takes. */
export async function commitsIn(root: string, range: readonly string[], signal: AbortSignal): Promise<Commit[]> {
  const entries = (await git(root, [...LOG, ...range, "--"], { signal })).split("\0").filter(Boolean)
  return entries.map((entry) => {
    const [ids = "", subject = ""] = entry.split("\n")
    const [id = "", ...parents] = ids.trim().split(" ")
    return { id, parents, subject }
  })
}

/** "3\t1\tpath", or for a rename "3\t1\t", then both paths. A binary file has "-" for its counts. */
const NUMSTAT = /([\d-]+)\t([\d-]+)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g

export async function pathsChangedBy(root: string, { id }: Commit, signal: AbortSignal): Promise<ChangedPath[]> {
  const output = await git(root, ["diff-tree", "-r", "-z", "--no-commit-id", "--numstat", "-M", id], { signal })
  return [...output.matchAll(NUMSTAT)].map(([, added, removed, oldPath, path = ""]) => ({
    path,
    oldPath: oldPath ?? path,
    added: Number(added) || 0,
    removed: Number(removed) || 0,
  }))
}
