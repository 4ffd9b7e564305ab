import { plural } from "../../../base/text.ts"
import { commitOf, git, tryGit } from "../../../workspace/git.ts"
import { countCommits, findFork, requireFork } from "./commits.ts"

/* Where a branch left its base. */

const TRUNKS = ["main", "master", "trunk", "develop"]
const REMOTES = ["origin", "upstream"]

export interface Fork {
  commit: string
  /** The base's name, as the user would type it. */
  base: string
  remarks: string[]
}

async function remoteBranchOf(root: string, branch: string): Promise<string | null> {
  const tracked = await tryGit(root, ["rev-parse", "--abbrev-ref", "--verify", "--end-of-options", `${branch}@{u}`])
  const isLocalBranch = await commitOf(root, `refs/heads/${branch}`)
  const name = tracked?.trim() ?? `origin/${branch}`
  return isLocalBranch && (await commitOf(root, `refs/remotes/${name}`)) ? name : null
}

/** A local base may lack commits of its remote that the branch has taken in. Those are other people's, so they are left out. */
export async function forkFrom(root: string, base: string, tip: string, said: string): Promise<Fork> {
  const [commit, remote] = await Promise.all([requireFork(root, base, tip, said), remoteBranchOf(root, base)])
  const behind = remote ? await countCommits(root, base, remote) : 0
  if (!remote || behind === 0) return { commit, base, remarks: [] }
  const remark = `${base} is ${plural(behind, "commit")} behind ${remote}`
  const later = await findFork(root, remote, tip)
  // A tip that the remote has already would leave nothing to review.
  const isLater = later && later !== commit && later !== tip && (await findFork(root, commit, later)) === commit
  return isLater
    ? { commit: later, base: remote, remarks: [`${remark}, so the review starts where the branch left ${remote}.`] }
    : { commit, base, remarks: [`${remark}.`] }
}

/** The branches that the current one may have been made from. A trunk has only its own remote. */
async function listBases(root: string): Promise<string[]> {
  const format = "--format=%(HEAD)%09%(refname)%09%(symref)%09%(upstream)"
  const remoteRefs = REMOTES.flatMap((remote) => ["HEAD", ...TRUNKS].map((name) => `refs/remotes/${remote}/${name}`))
  const listed = await git(root, ["for-each-ref", format, "refs/heads", ...remoteRefs])
  const refs = listed.split("\n").map((line) => line.split("\t"))
  const [, current = "", , upstream = ""] = refs.find(([mark]) => mark === "*") ?? []
  const branchName = (ref: string): string => ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, "")
  const defaults = refs.flatMap(([, , target]) => target || [])
  const trunkNames = new Set([...defaults.map(branchName), ...TRUNKS])
  const trunks = [...defaults, ...refs.flatMap(([, ref = ""]) => (trunkNames.has(branchName(ref)) ? ref : []))]
  const isOwnName = (ref: string): boolean => branchName(ref) === branchName(current)
  const bases = trunkNames.has(branchName(current))
    ? [upstream, ...trunks.filter(isOwnName)]
    : [upstream, ...trunks].filter((ref) => !isOwnName(ref))
  return [...new Set(bases.filter((ref) => ref && ref !== current))]
}

/** Takes the nearest of the likely bases. Null if there is none. */
export async function guessFork(root: string, tip: string): Promise<Fork | null> {
  const measure = async (ref: string): Promise<{ ref: string; commit: string; count: number }[]> => {
    const commit = await findFork(root, ref, tip)
    return commit ? [{ ref, commit, count: await countCommits(root, commit, tip) }] : []
  }
  const [nearest] = (await Promise.all((await listBases(root)).map(measure))).flat().sort((a, b) => a.count - b.count)
  if (!nearest) return null
  const base = nearest.ref.replace(/^refs\/(?:heads|remotes)\//, "")
  const remark = `Nothing is uncommitted, so this reviews the branch's own ${plural(nearest.count, "commit")}. Its base was guessed to be ${base}; \`--base\` names another.`
  return { commit: nearest.commit, base, remarks: nearest.count ? [remark] : [] }
}
