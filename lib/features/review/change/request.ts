import { messageOf, Refusal } from "../../../base/refusal.ts"
import { firstFew } from "../../../base/text.ts"
import type { CallContext } from "../../../engine/index.ts"
import { type GitOptions, git } from "../../../workspace/git.ts"
import { connect, findAccess } from "../github/access.ts"
import type { ReviewCall } from "../index.ts"
import { requireCommit, requireFork, shortId } from "./commits.ts"
import { findRemotes, type Remote } from "./remotes.ts"
import type { Target } from "./schema.ts"

/* A pull request or a merge request. Only its commits are fetched: no ref, and no file, changes. */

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
  return `The remote does not say which branch the request is for, so its base was guessed to be ${base}. ${hint}`
}

interface Holder extends Remote {
  listed: string
  refs: Map<string, string>
}

const listRefNames = (number: number, end: string): string[] => [
  `refs/pull/${number}/${end}`,
  `refs/merge-requests/${number}/${end}`,
]

/** The remotes that have the request. One that cannot be reached counts only if no other has it. */
async function findHolders(
  root: string,
  remotes: Remote[],
  number: number,
  options: GitOptions,
): Promise<[Holder, ...Holder[]]> {
  const heads = listRefNames(number, "head")
  const patterns = ["HEAD", `${BRANCH}*`, ...heads, ...listRefNames(number, "merge")]
  const asked = remotes.map(async (remote): Promise<Holder> => {
    const listed = await git(root, ["ls-remote", "--symref", "--end-of-options", remote.name, ...patterns], options)
    return {
      ...remote,
      listed,
      refs: new Map(listed.matchAll(/^(\w+)\t(.+)$/gm).map(([, commit = "", name = ""]) => [name, commit])),
    }
  })
  const answers = (await Promise.allSettled(asked)).flatMap((answer) =>
    answer.status === "fulfilled" ? answer.value : [],
  )
  const [first, ...rest] = answers.filter(({ refs }) => heads.some((name) => refs.has(name)))
  if (first) return [first, ...rest]
  await Promise.all(asked)
  throw new Refusal(
    `${remotes.map(({ name }) => name).join(" or ")} has no request ${number}: neither ${heads.join(" nor ")}.`,
  )
}

/** Without a token, or if GitHub fails, a review that is not to be posted goes on with what git can tell. */
async function askGitHub(
  remote: Remote,
  number: number,
  context: CallContext,
  isNeeded: boolean,
): Promise<{ request: Target["request"]; remarks: string[] }> {
  const access = await findAccess(remote, context.env)
  if (!access && isNeeded)
    throw new Refusal(
      "--post needs a repository on GitHub and a token. Set GITHUB_TOKEN, or log in with `gh auth login`.",
    )
  if (!access) return { request: {}, remarks: [] }
  try {
    const github = await connect(access, number, context.signal)
    return { request: { github, details: await github.readRequest() }, remarks: [] }
  } catch (error) {
    if (isNeeded) throw error
    return { request: {}, remarks: [`The request's base and description could not be read. ${messageOf(error)}`] }
  }
}

export async function requestTarget(
  { pr = "", base, post = false }: ReviewCall,
  context: CallContext,
): Promise<Target> {
  const { root } = context.project
  const options = {
    env: { GIT_TERMINAL_PROMPT: "0" },
    signal: AbortSignal.any([context.signal, AbortSignal.timeout(FETCH_MS)]),
  }
  const { number, remotes } = await findRemotes(root, String(pr), context.env)
  const [remote, other] = await findHolders(root, remotes, number, options)
  const isAmbiguous = other !== undefined && other.repository !== remote.repository
  const twice = `${remote.name} and ${other?.name} both have a request ${number}.`
  if (isAmbiguous && post) throw new Refusal(`${twice} Give --pr its URL.`)
  const { request, remarks } = await askGitHub(remote, number, context, post)
  if (isAmbiguous) remarks.push(`${twice} This is that of ${remote.name}, and its URL names the other.`)

  const { refs, listed } = remote
  const told = request?.details
  // The request joins the remote's branch of that name, whatever a local one holds. A closed one's branch may hold it by now.
  const named = base
    ? [base, base.replace(/^(?:origin|upstream)\//, "")]
    : told?.state === "open"
      ? [told.base.ref]
      : []
  const [head = "", merge, main, branch] = [
    listRefNames(number, "head"),
    listRefNames(number, "merge"),
    ["HEAD"],
    named.map((name) => BRANCH + name),
  ].map((some) => some.find((name) => refs.has(name)))
  const toldCommit = branch || base ? undefined : told?.base.sha
  const wanted = [head, merge, main, branch, toldCommit].filter((name) => name !== undefined)
  const quietly = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap="]
  await git(root, ["fetch", ...quietly, "--end-of-options", remote.name, ...wanted], options)

  const tip = await requireCommit(root, refs.get(head) ?? "", "--pr:")
  // The first parent of a request's trial merge is the branch that it asks to join.
  const into = (branch && refs.get(branch)) ?? base ?? toldCommit ?? (merge ? `${refs.get(merge)}^` : refs.get("HEAD"))
  if (!into)
    throw new Refusal(`${remote.name} does not say which branch request ${number} is for. Name it with --base.`)
  const rulesAt = await requireCommit(root, into, "--base")
  const from = await requireFork(root, rulesAt, tip, `The base of request ${number}`)
  if (from === tip)
    throw new Refusal(`Request ${number} is merged already. Name the commit that it began at with --base.`)
  if (!base && !merge && !told) remarks.push(await describeGuess(root, listed, from, tip))
  const name = `request ${number}${remote.name === "origin" ? "" : ` of ${remote.name}`}, at ${shortId(tip)}`
  return { from, to: tip, commits: [tip, `^${from}`], rulesAt, name, remarks, request }
}
