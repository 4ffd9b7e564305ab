import type { Env } from "../../../base/process.ts"
import { Refusal } from "../../../base/refusal.ts"
import { tryGit } from "../../../workspace/git.ts"
import { type Address, parseRemoteUrl } from "../github/access.ts"

/* Which remotes may hold the request that `--pr` names. */

/** On GitHub, Gitea or GitLab. What follows the number, such as "/files", makes no difference. */
const REQUEST_URL = /^(?:https?:\/\/)?([\w.-]+)(?::\d+)?\/(.+?)\/(?:pulls?|-\/merge_requests)\/(\d{1,9})(?:[/?#].*)?$/

export interface Remote extends Partial<Address> {
  name: string
}

/** As the user wrote them, since `insteadOf` may turn a URL into a mirror's. */
async function listRemotes(root: string): Promise<Remote[]> {
  const listed = await tryGit(root, ["config", "--get-regexp", "^remote\\..*\\.url$"])
  return [...(listed ?? "").matchAll(/^remote\.(\S+)\.url (.*)$/gm)].map(([, name = "", url = ""]) => ({
    name,
    ...parseRemoteUrl(url),
  }))
}

/** SSH has aliases, such as "work" or "github.com-work", and hosts of its own, such as ssh.github.com. */
function mayBeHost({ host = "" }: Remote, wanted: string): boolean {
  const name = wanted.toLowerCase().replace(/^www\./, "")
  return !host.includes(".") || [name, `ssh.${name}`, `www.${name}`].includes(host) || host.startsWith(`${name}-`)
}

/** Only a remote of this clone is ever fetched from, whatever URL is given. */
export async function findRemotes(
  root: string,
  given: string,
  env: Env,
): Promise<{ number: number; remotes: Remote[] }> {
  const [, host = "", inUrl, digits = /^[#!]?(\d{1,9})$/.exec(given)?.[1]] = REQUEST_URL.exec(given) ?? []
  const number = Number(digits)
  if (!number) throw new Refusal(`--pr takes a request's number or its URL, and "${given}" is neither.`)
  const all = await listRemotes(root)
  const repository = inUrl ?? env.GITHUB_REPOSITORY
  const isNamed = (other: string | undefined): boolean => other?.toLowerCase() === repository?.toLowerCase()
  const named = repository
    ? all.find((remote) => isNamed(remote.repository) && (!inUrl || mayBeHost(remote, host)))
    : undefined
  if (named) return { number, remotes: [named] }
  if (inUrl && (!isNamed(env.GITHUB_REPOSITORY) || all.some((remote) => isNamed(remote.repository))))
    throw new Refusal(`No remote of this clone is ${host}/${inUrl}. Add it with \`git remote add upstream <its URL>\`.`)

  const usual = ["origin", "upstream"].flatMap((name) => all.find((remote) => remote.name === name) ?? [])
  if (usual.length === 0) throw new Refusal("--pr needs a remote named origin or upstream, or a request's URL.")
  return { number, remotes: usual.map((remote) => (repository ? { ...remote, repository } : remote)) }
}
