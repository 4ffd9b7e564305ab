import { join } from "node:path"
import { blobAt } from "../../../workspace/git.ts"
import type { Guard } from "../../../workspace/guard.ts"
import { sizeLimit, statOf } from "../../../workspace/snapshot.ts"
import { DISMISSED_FILE } from "../dismissals/file.ts"
import type { DiffEntry } from "./diff.ts"
import type { Head } from "./harmless.ts"
import { HEAD_BYTES, headOf, isAssetName, isBinaryAsset, isLockFile, isSecretFile } from "./harmless.ts"
import type { PathTest } from "./patterns.ts"
import type { LeftOut } from "./schema.ts"

/* Why a changed file is not reviewed. A rename is left out on purpose only if both of its names would be. */

const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\n(?:ext-\S+ \S+\n)*oid \w+:\w+\nsize \d+\n?$/
const LONGEST_POINTER = 1024

export const gap = (path: string, reason: string): LeftOut => ({ path, reason, gap: true })
export const onPurpose = (path: string, reason: string): LeftOut => ({ path, reason, gap: false })

const tooLarge = (path: string): LeftOut => gap(path, `it is over the limit of ${sizeLimit(path) / 2 ** 20} MiB a file`)

type Names = Pick<DiffEntry, "path" | "oldPath">

/** What is known without the file's content. */
export function leaveOutByName(path: string, isIgnored: PathTest, generated: ReadonlySet<string>): LeftOut | undefined {
  if (path === DISMISSED_FILE) return onPurpose(path, "the result names what it dismisses")
  if (isIgnored(path)) return onPurpose(path, "review.ignore names it")
  if (generated.has(path)) return onPurpose(path, "the base marks it linguist-generated")
  return isLockFile(path) ? onPurpose(path, "it is a lock file") : undefined
}

interface Content {
  head: Head
  kind: "file" | "link" | "repository"
  size: number
}

function leaveOutByContent(guard: Guard, { path, oldPath }: Names, { head, kind, size }: Content): LeftOut | undefined {
  if (kind === "repository") return gap(path, "it is a submodule or another repository; review it in its own folder")
  const names = [path, oldPath]
  const refusal = names.map((name) => guard.nameFault(join(guard.project.root, name))).find(Boolean)
  if (names.every((name) => isSecretFile(name, head))) return onPurpose(path, refusal ?? "it holds secrets")
  if (kind === "file" && names.every((name) => isBinaryAsset(name, head)))
    return onPurpose(path, "it is a binary asset")
  if (refusal) return gap(path, refusal)
  return size > sizeLimit(path) ? tooLarge(path) : undefined
}

export function leaveOutStored(guard: Guard, to: string, entry: DiffEntry, size: number): LeftOut | undefined {
  const { path, old, now } = entry
  const head: Head = () => now && blobAt(guard.project.root, to, path, HEAD_BYTES)
  const kind = old?.kind === "repository" ? old.kind : (now?.kind ?? "file")
  return leaveOutByContent(guard, entry, { head, kind, size })
}

/** For a path that the work tree's snapshot lacks. */
export function leaveOutUnstored(guard: Guard, path: string): LeftOut {
  const file = join(guard.project.root, path)
  const stat = statOf(file)
  const kind = stat?.isDirectory() ? "repository" : stat?.isSymbolicLink() ? "link" : "file"
  const head: Head = () => (stat?.isFile() ? headOf(file) : null)
  const found = leaveOutByContent(guard, { path, oldPath: path }, { head, kind, size: stat?.size ?? 0 })
  return found ?? gap(path, "it changed while it was being read")
}

/** Git LFS keeps a file's content elsewhere, and stores only a pointer to it. */
export function leaveOutLfsPointer({ path, oldPath }: Names, bytes: Buffer): LeftOut | undefined {
  if (bytes.length > LONGEST_POINTER || !LFS_POINTER.test(bytes.toString())) return undefined
  return [path, oldPath].every(isAssetName)
    ? onPurpose(path, "it is a binary asset")
    : gap(path, "Git LFS holds its content, which the reviewers cannot read")
}
