import { existsSync, readFileSync } from "node:fs"
import type { Env } from "../../../base/process.ts"
import { isRepository } from "../../../base/project.ts"
import { Refusal } from "../../../base/refusal.ts"
import type { CallContext } from "../../../engine/index.ts"
import { commitOf, findGitPath, git } from "../../../workspace/git.ts"
import { type SnapshotOptions, snapshotIndex, snapshotWorkTree } from "../../../workspace/snapshot.ts"
import type { ReviewCall } from "../index.ts"
import { type Fork, forkFrom, guessFork } from "./base.ts"
import { emptyTree, firstParent, mergeAutomatically, requireCommit, shortId } from "./commits.ts"
import { requestTarget } from "./request.ts"
import type { Target } from "./schema.ts"

/* From the flags of a call to its target. */

/** The arguments of `git log` for the commits from a start, which may be the empty tree. */
async function commitsSince(root: string, start: string, tip: string): Promise<string[]> {
  return (await commitOf(root, start)) ? [tip, `^${start}`] : [tip]
}

export async function commitTarget(root: string, name: string): Promise<Target> {
  const tip = await requireCommit(root, name, "--commit")
  const from = await firstParent(root, tip)
  const commits = await commitsSince(root, from, tip)
  return { from, to: tip, commits, rulesAt: from, name: `commit ${shortId(tip)}`, remarks: [] }
}

async function rangeTarget(root: string, range: string): Promise<Target> {
  const [, first, last] = /^(.*?)\.{2,3}(.*)$/s.exec(range) ?? []
  if (first === undefined) throw new Refusal(`--range takes two revisions, as in main..HEAD, not "${range}".`)
  const tip = await requireCommit(root, last || "HEAD", "--range:")
  // "a^" is the parent of a, also where a is the first commit.
  const isParent = first.endsWith("^")
  const named = await requireCommit(root, isParent ? first.slice(0, -1) : first || "HEAD", "--range:")
  const start = isParent ? await firstParent(root, named) : first || "HEAD"
  const {
    commit: from,
    base,
    remarks,
  } = (await commitOf(root, start))
    ? await forkFrom(root, start, tip, `--range ${range}: its start`)
    : { commit: start, base: start, remarks: [] }

  const [commits, rulesAt] = await Promise.all([commitsSince(root, from, tip), commitOf(root, base)])
  const name = `the commits ${shortId(from)}..${shortId(tip)}`
  return { from, to: tip, commits, rulesAt: rulesAt ?? from, name, remarks }
}

/** The commits that a merge under way brings in. */
async function mergeHeads(root: string): Promise<string[]> {
  const file = await findGitPath(root, "MERGE_HEAD")
  return existsSync(file) ? (readFileSync(file, "utf8").match(/\w+/g) ?? []) : []
}

type Start = Pick<Target, "from" | "commits" | "name" | "remarks">

function startAtFork({ commit, base, remarks }: Fork, head: string, kind: string): Start {
  const name = commit === head ? kind : `${kind} since ${base}`
  return { from: commit, commits: commit === head ? [] : [head, `^${commit}`], name, remarks }
}

async function findStart(root: string, base: string | undefined, kind: string): Promise<Start> {
  const [head, merging] = await Promise.all([commitOf(root, "HEAD"), mergeHeads(root)])
  if (base) {
    await requireCommit(root, base, "--base")
    return startAtFork(await forkFrom(root, base, head ?? "HEAD", `--base ${base}`), head ?? "", kind)
  }
  const merged = head && merging.length ? await mergeAutomatically(root, [head, ...merging]) : null
  if (merged) return { from: merged, commits: [], name: `${kind}, beyond what git merged by itself`, remarks: [] }
  return { from: head ?? (await emptyTree(root)), commits: [], name: kind, remarks: [] }
}

async function stagedTarget(root: string, base: string | undefined, env: Env): Promise<Target> {
  const [start, to] = await Promise.all([findStart(root, base, "the staged changes"), snapshotIndex(root, env)])
  return { ...start, to, rulesAt: null }
}

async function workTreeTarget(root: string, base: string | undefined, options: SnapshotOptions): Promise<Target> {
  const kind = "the work tree's changes"
  const [start, workTree] = await Promise.all([findStart(root, base, kind), snapshotWorkTree(root, options)])
  return { ...start, to: workTree.tree, rulesAt: null, workTree }
}

/** For a work tree with nothing in it to review: the same state, from where its branch began. */
export async function branchTarget(root: string, clean: Target): Promise<Target> {
  if ((await commitOf(root, "HEAD")) !== clean.from) return clean
  const fork = await guessFork(root, clean.from)
  if (!fork)
    return { ...clean, remarks: ["No base was found for this branch. `--base` names one, to review its commits."] }
  return { ...clean, ...startAtFork(fork, clean.from, fork.commit === clean.from ? clean.name : "the branch") }
}

export function requireRepository(root: string): void {
  if (!isRepository(root)) throw new Refusal(`${root} is not in a git repository, so it has no changes to review.`)
}

export async function resolveTarget(call: ReviewCall, context: CallContext, options: SnapshotOptions): Promise<Target> {
  const { base, staged, commit, range, pr } = call
  const { root } = context.project
  requireRepository(root)
  if ([staged, commit, range, pr].filter(Boolean).length > 1)
    throw new Refusal("Give only one of --staged, --commit, --range and --pr.")
  if (base && (commit || range))
    throw new Refusal("--base does not go with a commit or a range, which have their own start.")
  if (commit) return commitTarget(root, commit)
  if (range) return rangeTarget(root, range)
  if (pr) return requestTarget(call, context)
  return staged ? stagedTarget(root, base, context.env) : workTreeTarget(root, base, options)
}

/** The messages of the change's commits, oldest first. */
export async function readMessages(root: string, { commits }: Target): Promise<string> {
  if (commits.length === 0) return ""
  const plain = ["--no-show-signature", "--no-notes", "--no-merges", "--reverse", "-n", "50", "--format=%B"]
  return (await git(root, ["log", ...plain, ...commits, "--"])).trim()
}
