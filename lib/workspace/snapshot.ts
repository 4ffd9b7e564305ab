import { cpSync, existsSync, lstatSync, type Stats } from "node:fs"
import { join } from "node:path"
import { LIMITS } from "../base/limits.ts"
import type { Env } from "../base/process.ts"
import { Refusal } from "../base/refusal.ts"
import { TemporaryFolder } from "../base/temporary-folder.ts"
import { findGitPath, git, HOOK_INDEX, pathsIn, tryGit } from "./git.ts"
import { isNotebookName } from "./notebook.ts"

/* The index and the work tree as git trees. Both are made in a copy of the index, so the user's own stays untouched. */

const STATUS = ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=none", "--untracked-files=all"]

export interface WorkTreeSnapshot {
  tree: string
  /** As `git status --short` prints it. */
  status: string
  /** Changed paths that the tree lacks: huge files, other repositories, and new files that no model would get. */
  unstored: string[]
}

export interface SnapshotOptions {
  /** A new file that this plugin wrote, and that is passed over in silence. */
  isOwnOutput(path: string): boolean
  /** A new file that must not enter git's store. */
  isWithheld(path: string): boolean
  /** Where the work tree undoes what is staged, the tree has the staged text, since that would be committed. */
  keepsStaged: boolean
}

/** Most of a notebook's bytes are outputs, which are not sent. */
export const sizeLimit = (path: string): number => (isNotebookName(path) ? LIMITS.reviewBytes : LIMITS.reviewFileBytes)

export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path)
  } catch {
    // Deleted, or its folder has become a file.
    return undefined
  }
}

/** An empty index of its own for one piece of work. */
export class ScratchIndex extends TemporaryFolder {
  readonly #file = join(this.path, "index")

  constructor(private readonly root: string) {
    super()
  }

  async copyUsersIndex(given?: string): Promise<void> {
    const index = given ?? (await findGitPath(this.root, "index"))
    if (existsSync(index)) cpSync(index, this.#file, { preserveTimestamps: true })
  }

  git(args: readonly string[], entries: readonly string[] = []): Promise<string> {
    const stdin = entries.map((entry) => `${entry}\0`).join("")
    const config = ["core.safecrlf=false", "core.splitIndex=false"]
    return git(this.root, args, { env: { GIT_INDEX_FILE: this.#file }, stdin, config })
  }

  /** Without --missing-ok a partial clone would fetch every file. */
  async writeTree(what: string): Promise<string> {
    const tree = await this.git(["write-tree", "--missing-ok"]).catch(() => {
      throw new Refusal(`The ${what} cannot be read. If a merge has conflicts, resolve them first.`)
    })
    return tree.trim()
  }
}

/** During `git commit -a` a hook is given another index than the usual one. */
export async function snapshotIndex(root: string, env: Env): Promise<string> {
  using index = new ScratchIndex(root)
  await index.copyUsersIndex(env[HOOK_INDEX])
  return await index.writeTree("index")
}

async function keepStagedOnly(root: string, index: ScratchIndex, editedAgain: readonly string[]): Promise<void> {
  if (editedAgain.length === 0) return
  const differing = await index.git(["diff-index", "--cached", "--name-only", "-z", "HEAD", "--"]).catch(() => null)
  const undone = new Set(differing === null ? [] : editedAgain).difference(new Set(pathsIn(differing ?? "")))
  if (undone.size === 0) return
  const staged = pathsIn((await tryGit(root, ["ls-files", "--stage", "-z", "--", ...undone])) ?? "")
  await index.git(["update-index", "-z", "--force-remove", "--stdin"], [...undone])
  await index.git(["update-index", "-z", "--index-info"], staged)
}

export async function snapshotWorkTree(root: string, options: SnapshotOptions): Promise<WorkTreeSnapshot> {
  const { isOwnOutput, isWithheld, keepsStaged } = options
  using index = new ScratchIndex(root)
  const [listed] = await Promise.all([git(root, STATUS), index.copyUsersIndex()])
  const entries = pathsIn(listed)
    .map((entry) => ({ entry, staged: entry.charAt(0), saved: entry.charAt(1), path: entry.slice(3) }))
    .filter(({ saved, path }) => saved !== "?" || !isOwnOutput(path))
  const untracked = entries.filter(({ saved }) => saved === "?").length
  if (untracked > LIMITS.reviewFiles)
    throw new Refusal(
      `There are ${untracked} untracked files, and the limit is ${LIMITS.reviewFiles}. Add the generated ones to .gitignore.`,
    )

  const fateOf = ({ staged, saved, path }: (typeof entries)[number]): "kept" | "removed" | "stored" | "unstored" => {
    if (saved === " ") return "kept"
    const stat = statOf(join(root, path))
    if (!stat || (saved === "D" && staged !== "U")) return "removed"
    const isLeftOut = stat.isDirectory() || stat.size > sizeLimit(path) || (saved === "?" && isWithheld(path))
    return isLeftOut ? "unstored" : "stored"
  }
  const fates = Map.groupBy(entries, fateOf)
  const [removed = [], stored = [], unstored = []] = (["removed", "stored", "unstored"] as const).map((fate) =>
    fates.get(fate)?.map(({ path }) => path),
  )
  if (removed.length) await index.git(["update-index", "-z", "--force-remove", "--stdin"], removed)
  if (stored.length) await index.git(["update-index", "-z", "--add", "--remove", "--replace", "--stdin"], stored)
  const staged = new Set(entries.filter(({ entry }) => /^(?!AA)[MADT][^U]/.test(entry)).map(({ path }) => path))
  const editedAgain = [...removed, ...stored].filter((path) => staged.has(path))
  if (keepsStaged) await keepStagedOnly(root, index, editedAgain)
  const tree = await index.writeTree("work tree")
  return { tree, status: entries.map(({ entry }) => `${entry}\n`).join(""), unstored }
}
