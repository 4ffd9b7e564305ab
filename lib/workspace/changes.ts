import { existsSync, lstatSync, readFileSync, type Stats } from "node:fs"
import { join } from "node:path"
import type { ReviewInput } from "../log/inputs.ts"
import { LIMITS } from "../rules/limits.ts"
import type { ChangedFile } from "../rules/quotes.ts"
import { Refusal } from "../rules/refusal.ts"
import type { FileGuard } from "../run/host.ts"
import { diffOf, type Entry, scratchIndex, startingPoint } from "./diff.ts"
import { git, tryGit } from "./git.ts"
import { holdsPrivateKey } from "./sandbox.ts"

export type Packet = Pick<ReviewInput, "base" | "status" | "changes" | "leftOut">

type LeftOut = Packet["leftOut"][number]

/** Code that cannot be sent, such as `config.env.ts`, leaves a gap in the review. A plain secret does not. */
const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|cs|php|swift|c|cc|cpp|h|sh|sql)$/
const LOCK_FILE =
  /(?:^|\/)(?:[^/]*\.lockb?|[^/]*[-.]lock\.(?:json|ya?ml|hcl)|npm-shrinkwrap\.json|go\.sum|Package\.resolved)$/

function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path)
  } catch {
    // Deleted, or its folder has become a file.
    return undefined
  }
}

/** Why a file is not reviewed, by its names alone. A rename has two. */
function faultOf(root: string, guard: FileGuard, paths: readonly string[]): LeftOut | undefined {
  const path = paths.at(-1) ?? ""
  if (path.endsWith("/")) return { path, reason: "it is another repository", gap: false }
  if (LOCK_FILE.test(path)) return { path, reason: "it is a lock file", gap: false }
  const reason = paths.map((each) => guard(join(root, each))).find(Boolean)
  return reason ? { path, reason, gap: SOURCE_FILE.test(path) } : undefined
}

async function frozen(
  root: string,
  { paths, patch, again }: Entry,
  isStagedOnly: boolean,
): Promise<ChangedFile | LeftOut> {
  const path = paths.at(-1) ?? ""
  const stat = statOf(join(root, path))
  const tooLarge = { path, reason: `it is over the limit of ${LIMITS.reviewFileBytes / 2 ** 20} MiB a file`, gap: true }
  const binary = { path, reason: "it is binary", gap: false }
  const saysBinary = /^Binary files /m.test(patch)
  if ((stat?.size ?? 0) > LIMITS.reviewFileBytes) return saysBinary ? binary : tooLarge

  const onDisk = stat?.isFile() ? readFileSync(join(root, path), "utf8") : ""
  const text = isStagedOnly ? ((await tryGit(root, ["show", `:0:${path}`])) ?? "") : onDisk
  // An attribute can make git call any file binary, and the change under review may be what sets it.
  const whole = saysBinary && !text.includes("\0") ? await again() : patch
  if (text.includes("\0") || whole.includes("\0")) return binary
  if (whole.length > LIMITS.reviewFileBytes) return tooLarge
  if (holdsPrivateKey(whole)) return { path, reason: "it holds a private key", gap: SOURCE_FILE.test(path) }
  return { path, patch: whole.replaceAll("\r\n", "\n"), text: text.replaceAll("\r\n", "\n") }
}

/** Freezes what is to be reviewed: all uncommitted changes, and with `base` also the commits since the branch left it. */
export async function collectChanges(root: string, guard: FileGuard, base: string | undefined): Promise<Packet> {
  if (!existsSync(join(root, ".git")))
    throw new Refusal(`${root} is not in a git repository, so it has no changes to review.`)
  const from = await startingPoint(root, base)
  const untracked = (await git(root, ["ls-files", "--others", "--exclude-standard", "-z"])).split("\0").filter(Boolean)
  if (untracked.length > LIMITS.reviewFiles) {
    throw new Refusal(
      `There are ${untracked.length} untracked files, and the limit is ${LIMITS.reviewFiles}. Add the generated ones to .gitignore.`,
    )
  }
  const leftOut = untracked.flatMap((path) => faultOf(root, guard, [path]) ?? [])
  const refused = new Set(leftOut.map(({ path }) => path))

  using scratch = await scratchIndex(
    root,
    untracked.filter((path) => !refused.has(path)),
  )
  const [inTree, inIndex] = await Promise.all([diffOf(root, [from], scratch.env), diffOf(root, ["--cached", from])])
  // What was staged and then undone in the work tree would still be committed.
  const seen = new Set(inTree.flatMap(({ paths }) => paths))
  const stagedOnly = new Set(inIndex.filter(({ paths }) => !paths.some((path) => seen.has(path))))

  const changes: ChangedFile[] = []
  let size = 0
  for (const entry of [...inTree, ...stagedOnly]) {
    const file = faultOf(root, guard, entry.paths) ?? (await frozen(root, entry, stagedOnly.has(entry)))
    if ("reason" in file) leftOut.push(file)
    else {
      changes.push(file)
      size += file.patch.length
    }
    if (size > LIMITS.reviewBytes)
      throw new Refusal(
        `The diff is over the limit of ${LIMITS.reviewBytes / 2 ** 20} MiB. Review it in smaller steps.`,
      )
  }
  return { base: base ?? null, status: await git(root, ["status", "--short"]), changes, leftOut }
}
