import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, resolve } from "node:path"
import type { Env } from "../../../base/process.ts"
import { Refusal } from "../../../base/refusal.ts"
import { git, gitBytes, HOOK_INDEX, tryGit } from "../../../workspace/git.ts"

/** Whatever the user's git settings say, the output has this one form. */
const DIFF = [
  ...["diff", "--find-renames", "--no-ext-diff", "--no-textconv", "--no-relative", "--no-color"],
  ...["--ignore-submodules=none", "--submodule=short", "--src-prefix=a/", "--dst-prefix=b/"],
]
const PATCH = ["--patch", "--text", "--unified=3", "--inter-hunk-context=0", "--diff-algorithm=myers"]
/** ":100644 100644 <old id> <new id> M", then the path, or for a rename both paths. */
const RAW_ENTRY = /:(\d+) (\d+) (\w+) (\w+) (?:R\d*\0([^\0]+)|\w+)\0([^\0]+)\0/gy
const FILES_AT_ONCE = 200

/** Two sides to compare, as arguments of `git diff`. */
export interface Comparison {
  args: string[]
  env?: Record<string, string>
}

export interface DiffEntry {
  path: string
  /** Differs from `path` in a rename. */
  oldPath: string
  /** Git's modes of the two sides, such as "100644". */
  modes: string[]
  /** The objects of the sides that git has stored. A work tree's text has none. */
  objects: string[]
  oldObject: string
}

function entriesIn(raw: string): DiffEntry[] {
  return [...raw.matchAll(RAW_ENTRY)].map(([, oldMode = "", mode = "", oldId = "", id = "", oldPath, path = ""]) => ({
    path,
    oldPath: oldPath ?? path,
    modes: [oldMode, mode],
    oldObject: oldId,
    objects: [oldId, id].filter((object) => /[^0]/.test(object)),
  }))
}

/** What differs, without the text of it. */
export async function changedEntries(root: string, { args, env = {} }: Comparison): Promise<DiffEntry[]> {
  return entriesIn(await git(root, [...DIFF, "--raw", "-z", "--no-abbrev", ...args, "--"], { env }))
}

export async function objectSizes(root: string, objects: readonly string[]): Promise<Map<string, number>> {
  const listed = await git(root, ["cat-file", "--batch-check"], { stdin: objects.map((id) => `${id}\n`).join("") })
  return new Map([...listed.matchAll(/^(\w+) blob (\d+)$/gm)].map(([, id = "", size]) => [id, Number(size)]))
}

/** The patch of each entry, as bytes. Null once they pass `maxBytes` together. */
export async function patchesOf(
  root: string,
  { args, env = {} }: Comparison,
  entries: readonly DiffEntry[],
  maxBytes: number,
): Promise<Map<string, Buffer> | null> {
  const patches = new Map<string, Buffer>()
  let left = maxBytes
  for (let from = 0; from < entries.length; from += FILES_AT_ONCE) {
    const paths = entries.slice(from, from + FILES_AT_ONCE).flatMap(({ oldPath, path }) => [oldPath, path])
    const command = [...DIFF, ...PATCH, "--raw", "-z", ...args, "--", ...new Set(paths)]
    const output = await gitBytes(root, command, { env, maxBytes: left })
    left -= output.length
    if (left < 0) return null
    const listEnd = output.indexOf("\0\0") + 1
    // As Latin-1, every byte is one character and survives the split.
    const pieces = output.toString("latin1", listEnd + 1).split(/(?<=\n)(?=diff --git |\* Unmerged path )/)
    // A file that changed its type has two patches under one header.
    const texts = [...Map.groupBy(pieces.filter(Boolean), (piece) => piece.slice(0, piece.indexOf("\n"))).values()]
    const listed = entriesIn(output.toString("utf8", 0, listEnd))
    if (listed.length !== texts.length) throw new Refusal("The files changed while the diff was being read. Try again.")
    for (const [index, { path }] of listed.entries())
      patches.set(path, Buffer.from(texts[index]?.join("") ?? "", "latin1"))
  }
  return patches
}

/** A copy of the index with `untracked` as new files, so that the user's own stays untouched. */
export async function scratchIndex(
  root: string,
  untracked: readonly string[],
  given?: string,
): Promise<Disposable & { env: Record<string, string> }> {
  const index = given ?? resolve(root, (await git(root, ["rev-parse", "--git-path", "index"])).trim())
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

/** The index as a tree. During `git commit -a` a hook is given another index than the usual one. */
export async function stagedTree(root: string, env: Env): Promise<string> {
  using scratch = await scratchIndex(root, [], env[HOOK_INDEX])
  const tree = await tryGit(root, ["write-tree"], { env: scratch.env })
  if (!tree) throw new Refusal("The index cannot be read. If a merge has conflicts, resolve them first.")
  return tree.trim()
}
