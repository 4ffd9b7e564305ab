import type { Env } from "../../../base/process.ts"
import { isRepository } from "../../../base/project.ts"
import { Refusal } from "../../../base/refusal.ts"
import type { CallContext } from "../../../engine/environment.ts"
import { commitOf, git, tryGit } from "../../../workspace/git.ts"
import type { ReviewCall } from "../index.ts"
import { stagedTree } from "./diff.ts"

/* What a review is of: the work tree, the index, a commit, a range or a pull request. */

export type TargetFlags = Pick<ReviewCall, "base" | "staged" | "commit" | "range" | "pr">

export interface Target {
  /** The commit, or the empty tree, that the change starts from. */
  from: string
  /** The commit or tree that it ends in. Null is the work tree. */
  tree: string | null
  /** The last commit whose message tells the change's intent. */
  tip: string | null
  /** Where a commit's reviewers take the instructions and house rules from. Null is the work tree. */
  rulesAt: string | null
  /** For the result. */
  name: string
  /** Reviews with the same `series` build on each other. */
  series: string
}

const FETCH_MS = 120_000
const short = (commit: string): string => commit.slice(0, 8)

async function emptyTree(root: string): Promise<string> {
  return (await git(root, ["hash-object", "-t", "tree", "--stdin"])).trim()
}

async function commitNamed(root: string, name: string, flag: string): Promise<string> {
  const commit = await commitOf(root, name)
  if (!commit) throw new Refusal(`${flag} ${name} is not a commit, branch or tag of this repository.`)
  return commit
}

async function forkOf(root: string, base: string, tip: string, said: string): Promise<string> {
  const fork = await tryGit(root, ["merge-base", base, tip])
  if (!fork) throw new Refusal(`${said} shares no history with it here. In a shallow clone, fetch more of it.`)
  return fork.trim()
}

/** A first commit starts from nothing. The edge of a shallow clone only looks like one. */
async function parentOf(root: string, commit: string): Promise<string> {
  const parent = /^parent (\w+)/m.exec((await git(root, ["cat-file", "commit", commit])).split("\n\n")[0] ?? "")?.[1]
  if (!parent) return emptyTree(root)
  if (await commitOf(root, parent)) return parent
  throw new Refusal(`This clone lacks the parent of ${short(commit)}. Fetch more of its history.`)
}

/** The branch that is checked out, or the commit where there is none. */
async function currentBranch(root: string): Promise<string> {
  return (await tryGit(root, ["symbolic-ref", "--quiet", "HEAD"]))?.trim() ?? (await commitOf(root, "HEAD")) ?? ""
}

async function branchOf(root: string, name: string, commit: string): Promise<string> {
  if (commit === (await commitOf(root, "HEAD"))) return currentBranch(root)
  const full = await tryGit(root, ["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", name])
  return full?.trim() || commit
}

export async function commitTarget(root: string, name: string): Promise<Target> {
  const tip = await commitNamed(root, name, "--commit")
  const [from, branch] = await Promise.all([parentOf(root, tip), branchOf(root, name, tip)])
  return { from, tree: tip, tip, rulesAt: from, name: `commit ${short(tip)}`, series: `commit ${branch} ${from}` }
}

async function rangeTarget(root: string, range: string): Promise<Target> {
  const [, first, last] = /^(.*?)\.{2,3}(.*)$/s.exec(range) ?? []
  if (first === undefined) throw new Refusal(`--range takes two revisions, as in main..HEAD, not "${range}".`)
  const tip = await commitNamed(root, last || "HEAD", "--range:")
  const series = `range ${await branchOf(root, last || "HEAD", tip)}`
  // "a^" is the parent of a, also where a is the first commit.
  const start = first.endsWith("^")
    ? await parentOf(root, await commitNamed(root, first.slice(0, -1), "--range:"))
    : await commitNamed(root, first || "HEAD", "--range:")
  const from = (await commitOf(root, start)) ? await forkOf(root, start, tip, `--range ${range}: its start`) : start
  return { from, tree: tip, tip, rulesAt: start, name: `the commits ${short(from)}..${short(tip)}`, series }
}

/** Fetches the request's commits and nothing else: no ref, and no file, changes. */
async function requestTarget(
  root: string,
  number: number,
  base: string | undefined,
  stop: AbortSignal,
): Promise<Target> {
  const options = { env: { GIT_TERMINAL_PROMPT: "0" }, signal: AbortSignal.any([stop, AbortSignal.timeout(FETCH_MS)]) }
  const names = (end: string): string[] => [`refs/pull/${number}/${end}`, `refs/merge-requests/${number}/${end}`]
  const listed = await git(root, ["ls-remote", "origin", "HEAD", ...names("head"), ...names("merge")], options)
  const refs = new Map(listed.matchAll(/^(\w+)\t(.+)$/gm).map(([, commit = "", name = ""]) => [name, commit]))
  const [head, merge, main] = [names("head"), names("merge"), ["HEAD"]].map((some) =>
    some.find((name) => refs.has(name)),
  )
  if (!head) throw new Refusal(`origin has no request ${number}: neither ${names("head").join(" nor ")}.`)
  const wanted = [head, merge, main].filter((name) => name !== undefined)
  const quietly = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap="]
  await git(root, ["fetch", ...quietly, "origin", ...wanted], options)

  const tip = await commitNamed(root, refs.get(head) ?? "", "--pr:")
  // The first parent of a request's trial merge is the branch that it asks to join.
  const into = base ?? (merge ? `${refs.get(merge)}^` : refs.get("HEAD"))
  if (!into) throw new Refusal(`origin does not say which branch request ${number} is for. Name it with --base.`)
  const rulesAt = await commitNamed(root, into, "--base")
  const from = await forkOf(root, rulesAt, tip, `The base of request ${number}`)
  if (from === tip)
    throw new Refusal(`Request ${number} is merged already. Name the commit that it began at with --base.`)
  return { from, tree: tip, tip, rulesAt, name: `request ${number}, at ${short(tip)}`, series: `request ${number}` }
}

async function uncommittedTarget(root: string, { base, staged }: TargetFlags, env: Env): Promise<Target> {
  const [head, branch] = await Promise.all([commitOf(root, "HEAD"), currentBranch(root)])
  const from = base
    ? await forkOf(root, await commitNamed(root, base, "--base"), "HEAD", `--base ${base}`)
    : (head ?? (await emptyTree(root)))
  const kind = staged ? "the staged changes" : "the work tree's changes"
  return {
    from,
    tree: staged ? await stagedTree(root, env) : null,
    tip: head,
    rulesAt: null,
    name: base && from !== head ? `${kind} since ${base}` : kind,
    series: `${kind} ${branch}`,
  }
}

export async function targetOf(flags: TargetFlags, { project: { root }, env, signal }: CallContext): Promise<Target> {
  const { base, staged, commit, range, pr } = flags
  if (!isRepository(root)) throw new Refusal(`${root} is not in a git repository, so it has no changes to review.`)
  if ([staged, commit, range, pr].filter(Boolean).length > 1)
    throw new Refusal("Give only one of --staged, --commit, --range and --pr.")
  if (base && (commit || range))
    throw new Refusal("--base does not go with a commit or a range, which have their own start.")
  if (commit) return commitTarget(root, commit)
  if (range) return rangeTarget(root, range)
  return pr ? requestTarget(root, pr, base, signal) : uncommittedTarget(root, flags, env)
}

/** The messages of the change's commits, oldest first. */
export async function messagesOf(root: string, { from, tip }: Target): Promise<string> {
  if (!tip || tip === from) return ""
  const since = (await commitOf(root, from)) ? [`^${from}`] : []
  const plain = ["--no-show-signature", "--no-notes", "--no-merges", "--reverse", "-n", "50", "--format=%B"]
  return (await git(root, ["log", ...plain, tip, ...since, "--"])).trim()
}
