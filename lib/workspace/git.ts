import type { ProgramOptions } from "../base/process.ts"
import { outputOf } from "../base/process.ts"

/** The user's settings that would change the form of git's output. */
const SETTINGS = ["core.quotepath=off", "color.ui=false", "diff.autoRefreshIndex=true", "diff.suppressBlankEmpty=false"]

export interface GitOptions extends Omit<ProgramOptions, "cwd"> {
  /** Paths may be pathspecs, such as `:(glob)*.ts`. Otherwise each is taken literally. */
  globs?: boolean
}

export function gitBytes(
  root: string,
  args: readonly string[],
  { globs, env, ...options }: GitOptions = {},
): Promise<Buffer> {
  const command = ["git", "--no-optional-locks", ...SETTINGS.flatMap((setting) => ["-c", setting]), ...args]
  const own = { GIT_LITERAL_PATHSPECS: globs ? "0" : "1", GIT_DIFF_OPTS: undefined }
  return outputOf(`git ${args[0]}`, command, { ...options, cwd: root, env: { ...process.env, ...own, ...env } })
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
  return (
    (await tryGit(root, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`]))?.trim() ?? null
  )
}

/** A file's text in a commit, following links within it. Null if it has no such file. */
export async function textAt(root: string, commit: string, path: string): Promise<string | null> {
  const output = await git(root, ["cat-file", "--batch", "--follow-symlinks"], { stdin: `${commit}:${path}\n` })
  return /^\w+ blob \d+\n(.*)\n$/s.exec(output)?.[1] ?? null
}
