import { cpSync, existsSync, lstatSync, mkdtempSync, readFileSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, resolve } from "node:path"
import type { ReviewInput } from "../log/inputs.ts"
import { LIMITS } from "../rules/limits.ts"
import { Refusal } from "../rules/refusal.ts"
import type { FileGuard } from "../run/host.ts"
import { commitOf, git, tryGit } from "./git.ts"
import { holdsPrivateKey } from "./sandbox.ts"

export type Packet = Pick<ReviewInput, "base" | "status" | "changes" | "leftOut">

const LOCK_FILE =
  /(?:^|\/)(?:[^/]*\.lockb?|[^/]*[-.]lock\.(?:json|ya?ml|hcl)|npm-shrinkwrap\.json|go\.sum|Package\.resolved)$/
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

interface Entry {
  /** The new path last; a rename has the old one before it. */
  paths: string[]
  patch: string
}

async function diffOf(root: string, args: string[], env: Record<string, string> = {}): Promise<Entry[]> {
  const [names, patch] = await Promise.all([
    git(root, [...DIFF, "--name-status", "-z", ...args, "--"], { env }),
    git(root, [...DIFF, ...args, "--"], { env }),
  ])
  // A file that changed its type has two patches under one header.
  const patches = Map.groupBy(patch.split(/^(?=diff --git |\* Unmerged path )/m).filter(Boolean), (each) =>
    each.slice(0, each.indexOf("\n")),
  )
  const texts = [...patches.values()].map((parts) => parts.join("").replaceAll("\r\n", "\n"))
  const entries = [...names.matchAll(/(?:[RC]\d*\0([^\0]+)|[A-Z]\d*)\0([^\0]+)\0/g)].map(([, from, to = ""]) =>
    from ? [from, to] : [to],
  )
  if (entries.length !== texts.length) throw new Refusal("The files changed while the diff was being read. Try again.")
  return entries.map((paths, index) => ({ paths, patch: texts[index] ?? "" }))
}

/** The work tree against `from`, with `untracked` as new files. A scratch index keeps the user's own untouched. */
async function workTreeDiff(root: string, from: string, untracked: readonly string[]): Promise<Entry[]> {
  const folder = mkdtempSync(join(tmpdir(), "moot-"))
  try {
    const env = { GIT_INDEX_FILE: join(folder, "index") }
    const index = resolve(root, (await git(root, ["rev-parse", "--git-path", "index"])).trim())
    if (existsSync(index)) cpSync(index, env.GIT_INDEX_FILE, { preserveTimestamps: true })
    if (untracked.length)
      await git(root, ["add", "-N", "--pathspec-from-file=-", "--pathspec-file-nul"], {
        env,
        stdin: untracked.join("\0"),
      })
    return await diffOf(root, [from], env)
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}

async function startingPoint(root: string, base: string | undefined): Promise<string> {
  if (base === undefined)
    return (await commitOf(root, "HEAD")) ?? (await git(root, ["hash-object", "-t", "tree", "--stdin"])).trim()
  const commit = await commitOf(root, base)
  if (!commit) throw new Refusal(`--base ${base} is not a commit, branch or tag of this repository.`)
  const fork = await tryGit(root, ["merge-base", commit, "HEAD"])
  if (!fork) throw new Refusal(`--base ${base} shares no history with HEAD here. In a shallow clone, fetch more of it.`)
  return fork.trim()
}

/** Freezes what is to be reviewed: all uncommitted changes, and with `base` also the commits since the branch left it. */
export async function collectChanges(root: string, guard: FileGuard, base: string | undefined): Promise<Packet> {
  if (!existsSync(join(root, ".git")))
    throw new Refusal(`${root} is not in a git repository, so it has no changes to review.`)
  const from = await startingPoint(root, base)
  const packet: Packet = {
    base: base ?? null,
    status: await git(root, ["status", "--short"]),
    changes: [],
    leftOut: [],
  }
  const sizeOf = (path: string): number => lstatSync(join(root, path), { throwIfNoEntry: false })?.size ?? 0
  const leave = (path: string, reason: string | undefined, gap = false): boolean =>
    reason !== undefined && packet.leftOut.push({ path, reason, gap }) > 0
  const isLeftOut = (paths: string[]): boolean => {
    const path = paths.at(-1) ?? ""
    return leave(
      path,
      paths.map((each) => guard(join(root, each))).find(Boolean) ??
        (LOCK_FILE.test(path) ? "it is a lock file" : undefined),
    )
  }
  const TOO_LARGE = `it is over the limit of ${LIMITS.reviewFileBytes / 2 ** 20} MiB a file`

  const untracked = (await git(root, ["ls-files", "--others", "--exclude-standard", "-z"])).split("\0").filter(Boolean)
  if (untracked.length > LIMITS.reviewFiles)
    throw new Refusal(
      `There are ${untracked.length} untracked files, and the limit is ${LIMITS.reviewFiles}. Add the generated ones to .gitignore.`,
    )
  const added = untracked.filter(
    (path) => !leave(path, path.endsWith("/") ? "it is another repository" : undefined) && !isLeftOut([path]),
  )
  const [inTree, inIndex] = await Promise.all([workTreeDiff(root, from, added), diffOf(root, ["--cached", from])])
  // What was staged and then undone in the work tree would still be committed.
  const seen = new Set(inTree.flatMap(({ paths }) => paths))
  const stagedOnly = inIndex.filter(({ paths }) => !paths.some((path) => seen.has(path)))

  let bytes = 0
  for (const entry of [...inTree, ...stagedOnly]) {
    const { paths, patch } = entry
    const path = paths.at(-1) ?? ""
    if (
      isLeftOut(paths) ||
      leave(
        path,
        /^Binary files /m.test(patch) ? "it is binary" : holdsPrivateKey(patch) ? "it holds a private key" : undefined,
      )
    )
      continue
    if (leave(path, Math.max(patch.length, sizeOf(path)) > LIMITS.reviewFileBytes ? TOO_LARGE : undefined, true))
      continue
    bytes += patch.length
    if (bytes > LIMITS.reviewBytes)
      throw new Refusal(
        `The diff is over the limit of ${LIMITS.reviewBytes / 2 ** 20} MiB. Review it in smaller steps.`,
      )
    const onDisk = lstatSync(join(root, path), { throwIfNoEntry: false })?.isFile()
      ? readFileSync(join(root, path), "utf8")
      : ""
    const text = stagedOnly.includes(entry) ? ((await tryGit(root, ["show", `:0:${path}`])) ?? "") : onDisk
    packet.changes.push({ path, patch, text: text.replaceAll("\r\n", "\n") })
  }
  return packet
}
