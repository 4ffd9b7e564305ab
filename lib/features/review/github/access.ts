import { type Env, runProcess } from "../../../base/process.ts"
import type { GitHub } from "./api.ts"

/* Where a repository's API is, and the token for it. */

export interface Access {
  url: string
  /** As "owner/name". */
  repository: string
  token: string
}

export interface Address {
  host: string
  repository: string
}

const GH_MS = 10_000
const REPOSITORY = /^(?!\.+\/)[\w.-]+\/(?!\.+$)[\w.-]+$/
/** "https://host/owner/name.git", "ssh://git@host:22/owner/name" or "git@host:owner/name". */
const REMOTE_URL =
  /^(?:(?:https?|ssh|git):\/\/(?:[^@/]*@)?([\w.-]+)(?::\d+)?\/|(?:[^@/]*@)?([\w.-]+):(?!\/\/))(.+?)(?:\.git)?\/?$/

export function parseRemoteUrl(url: string): Address | undefined {
  const [, inUrl, beforeColon, repository] = REMOTE_URL.exec(url) ?? []
  return repository ? { host: (inUrl ?? beforeColon ?? "").toLowerCase(), repository } : undefined
}

async function askGh(host: string, env: Env): Promise<string | undefined> {
  const program = Bun.which("gh", { PATH: env.PATH ?? "" })
  if (!program) return undefined
  const { exit, stdout } = await runProcess([program, "auth", "token", "--hostname", host], { env, timeoutMs: GH_MS })
  return (exit === 0 && stdout.toString().trim()) || undefined
}

/** GITHUB_TOKEN goes only to github.com, or to the GITHUB_API_URL beside it. Any other host needs a login of gh's. */
export async function findAccess(address: Partial<Address>, env: Env): Promise<Access | undefined> {
  const { host, repository = "" } = address
  const isPublic = /^(?:ssh\.|www\.)?github\.com$/.test(host ?? (env.GITHUB_REPOSITORY ? "github.com" : ""))
  const known = env.GITHUB_API_URL?.replace(/\/$/, "") || (isPublic ? "https://api.github.com" : undefined)
  const url = known ?? (host && `https://${host}/api/v3`)
  if (!url || !REPOSITORY.test(repository)) return undefined
  const apiHost = URL.parse(url)?.hostname.replace(/^api\./, "") ?? ""
  const token = (known && env.GITHUB_TOKEN?.trim()) || (await askGh(apiHost, env))
  return token ? { url, repository, token } : undefined
}

export async function connect(access: Access, number: number, signal: AbortSignal): Promise<GitHub> {
  return new (await import("./api.ts")).GitHub(access, number, signal)
}
