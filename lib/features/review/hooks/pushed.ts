import type { Env } from "../../../base/process.ts"
import { commitOf, git, tryGit } from "../../../workspace/git.ts"
import { firstParent, mergeAutomatically, shortId } from "../change/commits.ts"
import type { Target } from "../change/schema.ts"

/* What a push brings that the remote lacks. */

const LIST_MS = 20_000

interface PushedRef {
  local: string
  /** What the remote has under that name. */
  remote: string | undefined
}

/** Git writes "<local ref> <local id> <remote ref> <remote id>" for each. The pre-commit tool keeps that, and sets variables. */
function parseRefs(input: string, env: Env): PushedRef[] {
  const lines = [...input.matchAll(/^.+ (\w+) (\S+) (\w+)\r?$/gm)]
  const refs = lines.flatMap(([, local = "", name = "", remote]) =>
    name.startsWith("refs/notes/") ? [] : { local, remote },
  )
  const local = env.PRE_COMMIT_TO_REF ?? env.PRE_COMMIT_LOCAL_BRANCH
  return lines.length === 0 && local ? [{ local, remote: env.PRE_COMMIT_FROM_REF }] : refs
}

/** The commits that the remote is known to have. A fork's `upstream` counts too, since its commits are other people's. */
async function listPublished(root: string, said: string | undefined): Promise<string[]> {
  const tracked = async (...remotes: string[]): Promise<string[]> => {
    const folders = remotes.map((name) => `refs/remotes/${name}`)
    return (await git(root, ["for-each-ref", "--format=%(objectname)", ...folders])).match(/\w+/g) ?? []
  }
  if (!said) return tracked("")
  // Git passes the remote's name and its address, or an address twice.
  const names = (await git(root, ["remote"])).split("\n")
  const remote = names.find((name) => name && `${said} `.startsWith(`${name} `)) ?? said.replace(/^(.+) \1$/, "$1")
  const [own, upstream] = await Promise.all([tracked(remote), tracked("upstream")])
  if (own.length) return [...own, ...upstream]
  const options = { env: { GIT_TERMINAL_PROMPT: "0" }, signal: AbortSignal.timeout(LIST_MS) }
  const heads = await tryGit(root, ["ls-remote", "--heads", "--", remote], options)
  return [...(heads?.match(/^\w+/gm) ?? []), ...upstream]
}

async function pushTarget(root: string, tip: string, published: readonly string[]): Promise<Target | null> {
  const stdin = [tip, ...published.map((commit) => `^${commit}`)].join("\n")
  const listed = await git(root, ["rev-list", "--ignore-missing", "--boundary", "--topo-order", "--stdin"], { stdin })
  const own = listed.match(/^\w+/gm) ?? []
  const oldest = own.at(-1)
  if (!oldest) return null
  const edge = listed.match(/(?<=^-)\w+/gm) ?? []
  const known = edge.length ? ((await git(root, ["merge-base", "--independent", ...edge])).match(/\w+/g) ?? []) : []
  // Where the new commits join several published lines, only what git would not have merged by itself is new.
  const from = (await mergeAutomatically(root, known)) ?? (await firstParent(root, oldest))
  const name = own.length === 1 ? `commit ${shortId(tip)}` : `the ${own.length} new commits up to ${shortId(tip)}`
  return { from, to: tip, commits: [tip, ...known.map((commit) => `^${commit}`)], rulesAt: from, name, remarks: [] }
}

/** One target for each pushed commit that has anything new behind it. Run by hand, the hook takes HEAD. */
export async function pushTargets(root: string, given: string | undefined, input: string, env: Env): Promise<Target[]> {
  const remote = given ?? env.PRE_COMMIT_REMOTE_NAME
  const refs = parseRefs(input, env)
  const pushed = refs.length || remote ? refs : [{ local: "HEAD", remote: undefined }]
  if (pushed.length === 0) return []
  const published = [...(await listPublished(root, remote)), ...pushed.flatMap((ref) => ref.remote ?? [])]
  const tips = new Set<string | null>()
  // A deleted branch, or a tag of a file, names no commit.
  for (const { local } of pushed) tips.add(await commitOf(root, local))
  const targets: (Target | null)[] = []
  for (const tip of tips) targets.push(tip ? await pushTarget(root, tip, published) : null)
  return targets.filter((target) => target !== null)
}
