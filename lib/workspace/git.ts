import { messageOf, Refusal } from "../rules/refusal.ts"

interface Options {
  stdin?: string
  env?: Record<string, string>
}

/** Runs git with no shell, and takes every path literally. Null if git says no. */
export async function tryGit(root: string, args: readonly string[], options: Options = {}): Promise<string | null> {
  return git(root, args, options).catch(() => null)
}

export async function git(root: string, args: readonly string[], { stdin = "", env }: Options = {}): Promise<string> {
  try {
    const child = Bun.spawn(
      [
        "git",
        "--literal-pathspecs",
        "--no-optional-locks",
        "-c",
        "core.quotepath=off",
        "-c",
        "diff.autoRefreshIndex=true",
        ...args,
      ],
      {
        cwd: root,
        env: { ...process.env, ...env },
        stdin: new Blob([stdin]),
        stderr: "pipe",
      },
    )
    const [out, err, code] = await Promise.all([
      new Response(child.stdout).text(),
      new Response(child.stderr).text(),
      child.exited,
    ])
    if (code !== 0) throw new Error(err.trim())
    return out
  } catch (error) {
    throw new Refusal(`git ${args[0]} failed: ${messageOf(error)}`)
  }
}

/** The commit that `ref` names, or null. */
export async function commitOf(root: string, ref: string): Promise<string | null> {
  return (
    (await tryGit(root, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`]))?.trim() ?? null
  )
}
