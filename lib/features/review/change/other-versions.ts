import { firstFew } from "../../../base/text.ts"
import { commitOf, git, pathsIn } from "../../../workspace/git.ts"
import type { ChangedFile, Target } from "./schema.ts"

const NAMES_SHOWN = 5

/** Says where the text that is saved, staged or committed is not the one that the reviewers read. */
export async function describeOtherVersions(
  root: string,
  { from, to, commits: [tip], rulesAt, workTree }: Target,
  changes: readonly ChangedFile[],
): Promise<string[]> {
  if (changes.length === 0) return []
  const reviewed = new Set(changes.map(({ path }) => path))
  const differing = async (...sides: string[]): Promise<Set<string>> => {
    const listed = await git(root, ["diff", "--name-only", "--no-renames", "--no-relative", "-z", ...sides, "--"])
    return new Set(pathsIn(listed)).intersection(reviewed)
  }
  const said = (paths: ReadonlySet<string>, version: string, remedy: string): string[] => {
    const names = firstFew([...paths], NAMES_SHOWN)
    return paths.size ? [`The ${version} text differs from what was reviewed, in ${names}.${remedy}`] : []
  }
  if (!workTree) {
    // The work tree has moved on from any older commit, which is no news.
    const isCurrent = !rulesAt || tip === (await commitOf(root, "HEAD"))
    return isCurrent ? said(await differing(to), "work tree's", "") : []
  }
  const stagedAndEdited = new Set(workTree.status.match(/(?<=^[MADT][MDT] ).*/gm)).intersection(reviewed)
  const [committed, uncommitted] = tip ? await Promise.all([differing(from, tip), differing(tip, to)]) : []
  const committedAndEdited = committed?.intersection(uncommitted ?? committed) ?? new Set<string>()
  return [
    ...said(stagedAndEdited, "staged", " `--staged` reviews what a commit would take."),
    ...said(committedAndEdited, "committed", " `--range` reviews what a push would take."),
  ]
}
