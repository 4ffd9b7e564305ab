import { resolve } from "node:path"
import { LIMITS } from "../base/limits.ts"
import { type ProcessOptions, runProcess, runProcessSync } from "../base/process.ts"
import { messageOf, Refusal } from "../base/refusal.ts"
import { words } from "../base/text.ts"
import { pack } from "../base/tokens.ts"

/** The user's settings that would change the form of git's output. */
const SETTINGS = [
  "core.quotepath=off",
  "color.ui=false",
  "diff.autoRefreshIndex=true",
  "diff.suppressBlankEmpty=false",
  "i18n.logOutputEncoding=UTF-8",
]

/** The index that git gave to the hook which runs `moot`. */
export const HOOK_INDEX = "MOOT_INDEX_FILE"

export interface GitOptions extends Omit<ProcessOptions, "cwd"> {
  /** Exit codes besides 0 that are no failure, such as a search's for "no match". */
  okCodes?: readonly number[]
  /** Paths may be pathspecs, such as `:(glob)*.ts`. Otherwise each is taken literally. */
  globs?: boolean
  /** Settings for this one command, each as `name=value`. */
  config?: readonly string[]
}

/** Output that passes the caller's own `maxBytes` is returned as far as it got. */
export async function gitBytes(
  root: string,
  args: readonly string[],
  { globs, env, config = [], okCodes = [], ...options }: GitOptions = {},
): Promise<Buffer> {
  const settings = [...SETTINGS, ...config].flatMap((setting) => ["-c", setting])
  const command = ["git", "--no-optional-locks", ...settings, ...args]
  const own = { GIT_LITERAL_PATHSPECS: globs ? "0" : "1", GIT_DIFF_OPTS: undefined }
  const fail = (cause: unknown): never => {
    throw new Refusal(`git ${args[0]} failed: ${messageOf(cause)}`)
  }
  const place = { cwd: root, env: { ...process.env, ...own, ...env } }
  const { exit, stdout, stderr } = await runProcess(command, { ...options, ...place }).catch(fail)
  if (typeof exit === "number") return exit === 0 || okCodes.includes(exit) ? stdout : fail(stderr.toString().trim())
  return exit === "output_limit" && options.maxBytes !== undefined ? stdout : fail(words(exit))
}

export async function git(root: string, args: readonly string[], options: GitOptions = {}): Promise<string> {
  return (await gitBytes(root, args, options)).toString()
}

/** Null if git says no. */
export async function tryGit(root: string, args: readonly string[], options: GitOptions = {}): Promise<string | null> {
  return git(root, args, options).catch(() => null)
}

/** The paths that a command printed under `-z`. */
export function pathsIn(output: string): string[] {
  return output.split("\0").slice(0, -1)
}

/** The commit that `ref` names, or null. */
export async function commitOf(root: string, ref: string): Promise<string | null> {
  const commit = await tryGit(root, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`])
  return commit?.trim() ?? null
}

/** A file's text in a commit, following links within it. Null if it has no such file. */
export async function textAt(root: string, commit: string, path: string): Promise<string | null> {
  const output = await git(root, ["cat-file", "--batch", "--follow-symlinks"], { stdin: `${commit}:${path}\n` })
  return /^\w+ blob \d+\n(.*)\n$/s.exec(output)?.[1] ?? null
}

/** The start of a file in a commit or a tree, for a caller that cannot wait. Empty if it has no such file. */
export function blobAt(root: string, tree: string, path: string, maxBytes: number = LIMITS.reviewBytes): Buffer {
  return runProcessSync(["git", "-C", root, "cat-file", "blob", `${tree}:${path}`], { maxBytes })
}

/** The size of each of these objects that is a file. */
export async function objectSizes(root: string, ids: readonly string[]): Promise<Map<string, number>> {
  if (ids.length === 0) return new Map()
  const listed = await git(root, ["cat-file", "--batch-check"], { stdin: ids.map((id) => `${id}\n`).join("") })
  return new Map([...listed.matchAll(/^(\w+) blob (\d+)$/gm)].map(([, id = "", size]) => [id, Number(size)]))
}

/** The bytes of each of these objects that is a file within the limit. Only some are in memory at a time. */
export async function* readBlobs(root: string, ids: readonly string[]): AsyncGenerator<[id: string, bytes: Buffer]> {
  const sizes = [...(await objectSizes(root, ids))].filter(([, size]) => size <= LIMITS.reviewBytes)
  for (const some of pack(sizes, LIMITS.reviewBytes, ([, size]) => size)) {
    const output = await gitBytes(root, ["cat-file", "--batch"], { stdin: some.map(([id]) => `${id}\n`).join("") })
    let at = 0
    for (const [id, size] of some) {
      const start = output.indexOf("\n", at) + 1
      at = start + size + 1
      yield [id, output.subarray(start, start + size)]
    }
  }
}

/** Those of `paths` that are files in a commit or a tree, each with git's id of it. */
export async function findStored(root: string, commit: string, paths: readonly string[]): Promise<Map<string, string>> {
  const asked = paths.filter((path) => !path.includes("\n"))
  const stdin = asked.map((path) => `${commit}:${path}\n`).join("")
  const answers = (await git(root, ["cat-file", "--batch-check"], { stdin })).split("\n")
  const ids = asked.map((path, index) => [path, /^(\w+) blob \d+$/.exec(answers[index] ?? "")?.[1] ?? ""] as const)
  return new Map(ids.filter(([, id]) => id))
}

/** Those of `paths` that a commit has. */
export async function storedAmong(root: string, commit: string, paths: readonly string[]): Promise<string[]> {
  return [...(await findStored(root, commit, paths)).keys()]
}

export async function findGitPath(root: string, name: string): Promise<string> {
  return resolve(root, (await git(root, ["rev-parse", "--git-path", name])).trim())
}
