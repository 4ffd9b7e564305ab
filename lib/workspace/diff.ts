import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, resolve } from "node:path"
import { Refusal } from "../rules/refusal.ts"
import { commitOf, git, tryGit } from "./git.ts"

/** Whatever the user's git settings say, the output has this one form. */
const DIFF = [
  "diff",
  "-M",
  "--no-color",
  "--no-ext-diff",
  "--no-textconv",
  "--no-relative",
  "--submodule=short",
  "--src-prefix=a/",
  "--dst-prefix=b/",
]

export interface Entry {
  /** The new path last; a rename has the old one before it. */
  paths: string[]
  patch: string
  /** The patch again, with the file taken as text. */
  again(): Promise<string>
}

export async function diffOf(root: string, args: string[], env: Record<string, string> = {}): Promise<Entry[]> {
  const [names, patch] = await Promise.all([
    git(root, [...DIFF, "--name-status", "-z", ...args, "--"], { env }),
    git(root, [...DIFF, ...args, "--"], { env }),
  ])
  // A file that changed its type has two patches under one header.
  const patches = Map.groupBy(patch.split(/^(?=diff --git |\* Unmerged path )/m).filter(Boolean), (each) =>
    each.slice(0, each.indexOf("\n")),
  )
  const texts = [...patches.values()].map((parts) => parts.join(""))
  const entries = [...names.matchAll(/(?:[RC]\d*\0([^\0]+)|[A-Z]\d*)\0([^\0]+)\0/g)].map(([, from, to = ""]) =>
    from ? [from, to] : [to],
  )
  if (entries.length !== texts.length) throw new Refusal("The files changed while the diff was being read. Try again.")
  return entries.map((paths, index) => ({
    paths,
    patch: texts[index] ?? "",
    again: () => git(root, [...DIFF, "--text", ...args, "--", ...paths], { env }),
  }))
}

/** A copy of the index with `untracked` as new files, so that the user's own stays untouched. */
export async function scratchIndex(
  root: string,
  untracked: readonly string[],
): Promise<Disposable & { env: Record<string, string> }> {
  const index = resolve(root, (await git(root, ["rev-parse", "--git-path", "index"])).trim())
  const folder = mkdtempSync(join(tmpdir(), "moot-"))
  const scratch = {
    env: { GIT_INDEX_FILE: join(folder, "index") },
    [Symbol.dispose]: () => rmSync(folder, { recursive: true, force: true }),
  }
  try {
    if (existsSync(index)) cpSync(index, scratch.env.GIT_INDEX_FILE, { preserveTimestamps: true })
    const add = ["add", "-N", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul"]
    if (untracked.length) await git(root, add, { env: scratch.env, stdin: untracked.join("\0") })
    return scratch
  } catch (error) {
    scratch[Symbol.dispose]()
    throw error
  }
}

export async function startingPoint(root: string, base: string | undefined): Promise<string> {
  if (base === undefined)
    return (await commitOf(root, "HEAD")) ?? (await git(root, ["hash-object", "-t", "tree", "--stdin"])).trim()
  const commit = await commitOf(root, base)
  if (!commit) throw new Refusal(`--base ${base} is not a commit, branch or tag of this repository.`)
  const fork = await tryGit(root, ["merge-base", commit, "HEAD"])
  if (!fork) throw new Refusal(`--base ${base} shares no history with HEAD here. In a shallow clone, fetch more of it.`)
  return fork.trim()
}
