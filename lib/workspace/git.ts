import { outputOf } from "./program.ts"

const GIT = [
  "git",
  "--literal-pathspecs",
  "--no-optional-locks",
  "-c",
  "core.quotepath=off",
  "-c",
  "diff.autoRefreshIndex=true",
]

interface Options {
  stdin?: string
  env?: Record<string, string>
}

/** Null if git says no. */
export async function tryGit(root: string, args: readonly string[], options: Options = {}): Promise<string | null> {
  return git(root, args, options).catch(() => null)
}

/** Runs git, which takes every path literally. */
export function git(root: string, args: readonly string[], { stdin = "", env }: Options = {}): Promise<string> {
  return outputOf(`git ${args[0]}`, [...GIT, ...args], { cwd: root, env: { ...process.env, ...env }, stdin })
}

/** The commit that `ref` names, or null. */
export async function commitOf(root: string, ref: string): Promise<string | null> {
  return (
    (await tryGit(root, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`]))?.trim() ?? null
  )
}
