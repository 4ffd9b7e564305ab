import { Refusal } from "../../../base/refusal.ts"
import { firstFew } from "../../../base/text.ts"
import { git } from "../../../workspace/git.ts"
import { requireCommit, requireFork, shortId } from "./commits.ts"
import type { Target } from "./schema.ts"

/* A pull request or a merge request of origin. */

const FETCH_MS = 120_000
const BRANCHES_SHOWN = 3
const BRANCH = "refs/heads/"

/** A stacked request holds its parent's commits. So does one with an old copy of its branch, so this only tells the user. */
async function describeGuess(root: string, listed: string, from: string, tip: string): Promise<string> {
  const base = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listed)?.[1] ?? "its default branch"
  const own = new Set((await git(root, ["rev-list", `${tip}^@`, `^${from}`, "--"])).split("\n"))
  const inside = [...listed.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)].flatMap(([, commit = "", name = ""]) =>
    own.has(commit) ? name : [],
  )
  const hint = inside.length
    ? `It holds the commits of ${firstFew(inside, BRANCHES_SHOWN)}. If it is stacked on that, name that with \`--base\`.`
    : "`--base` names another."
  return `origin does not say which branch the request is for, so its base was guessed to be ${base}. ${hint}`
}

/** Fetches the request's commits and nothing else: no ref, and no file, changes. */
export async function requestTarget(
  root: string,
  number: number,
  base: string | undefined,
  stop: AbortSignal,
): Promise<Target> {
  const options = { env: { GIT_TERMINAL_PROMPT: "0" }, signal: AbortSignal.any([stop, AbortSignal.timeout(FETCH_MS)]) }
  const names = (end: string): string[] => [`refs/pull/${number}/${end}`, `refs/merge-requests/${number}/${end}`]
  const patterns = ["HEAD", `${BRANCH}*`, ...names("head"), ...names("merge")]
  const listed = await git(root, ["ls-remote", "--symref", "origin", ...patterns], options)
  const refs = new Map(listed.matchAll(/^(\w+)\t(.+)$/gm).map(([, commit = "", name = ""]) => [name, commit]))
  // The request joins origin's branch of that name, whatever a local one holds.
  const named = base ? [BRANCH + base, BRANCH + base.replace(/^origin\//, "")] : []
  const [head, merge, main, branch] = [names("head"), names("merge"), ["HEAD"], named].map((some) =>
    some.find((name) => refs.has(name)),
  )
  if (!head) throw new Refusal(`origin has no request ${number}: neither ${names("head").join(" nor ")}.`)
  const wanted = [head, merge, main, branch].filter((name) => name !== undefined)
  const quietly = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap="]
  await git(root, ["fetch", ...quietly, "origin", ...wanted], options)

  const tip = await requireCommit(root, refs.get(head) ?? "", "--pr:")
  // The first parent of a request's trial merge is the branch that it asks to join.
  const into = (branch && refs.get(branch)) ?? base ?? (merge ? `${refs.get(merge)}^` : refs.get("HEAD"))
  if (!into) throw new Refusal(`origin does not say which branch request ${number} is for. Name it with --base.`)
  const rulesAt = await requireCommit(root, into, "--base")
  const from = await requireFork(root, rulesAt, tip, `The base of request ${number}`)
  if (from === tip)
    throw new Refusal(`Request ${number} is merged already. Name the commit that it began at with --base.`)
  const remarks = base || merge ? [] : [await describeGuess(root, listed, from, tip)]
  return { from, to: tip, commits: [tip, `^${from}`], rulesAt, name: `request ${number}, at ${shortId(tip)}`, remarks }
}
