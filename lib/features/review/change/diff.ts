import { chunk } from "../../../base/tokens.ts"
import { git, gitBytes } from "../../../workspace/git.ts"
import type { Sides } from "./schema.ts"

/** Whatever the user's git settings say, the output has this one form. */
const DIFF = [
  ...["diff", "--no-ext-diff", "--no-textconv", "--no-relative", "--no-color"],
  ...["--ignore-submodules=none", "--submodule=short", "--src-prefix=a/", "--dst-prefix=b/"],
]
const PATCH = ["--patch", "--text", "--unified=3", "--inter-hunk-context=0", "--diff-algorithm=myers"]
/** ":100644 100644 <old id> <new id> M", then the path, or for a rename both paths. */
const RAW_ENTRY = /:(\d+) (\d+) (\w+) (\w+) (?:R\d*\0([^\0]+)|\w+)\0([^\0]+)\0/gy
const FILES_AT_ONCE = 200

interface StoredFile {
  id: string
  kind: "file" | "link" | "repository"
}

export interface DiffEntry {
  path: string
  /** Differs from `path` in a rename. */
  oldPath: string
  /** Null on the side that has no such file. */
  old: StoredFile | null
  now: StoredFile | null
}

function parseSide(mode = "", id = ""): StoredFile | null {
  return /^0+$/.test(mode) ? null : { id, kind: mode === "160000" ? "repository" : mode === "120000" ? "link" : "file" }
}

function parseEntries(raw: string): DiffEntry[] {
  return [...raw.matchAll(RAW_ENTRY)].map(([, oldMode, mode, oldId, id, oldPath, path = ""]) => ({
    path,
    oldPath: oldPath ?? path,
    old: parseSide(oldMode, oldId),
    now: parseSide(mode, id),
  }))
}

/** What differs, without the text of it. */
export async function changedEntries(root: string, { from, to }: Sides): Promise<DiffEntry[]> {
  return parseEntries(await git(root, [...DIFF, "--find-renames", "--raw", "-z", "--no-abbrev", from, to, "--"]))
}

/** Git's patch for each entry whose sides are as git has them. Null once they pass `maxBytes` together. */
export async function readPatches(
  root: string,
  { from, to }: Sides,
  entries: readonly DiffEntry[],
  maxBytes: number,
): Promise<Map<string, Buffer> | null> {
  const patches = new Map<string, Buffer>()
  let left = maxBytes
  // Among fewer files git might see a rename that it did not see among all.
  const byFlag = Map.groupBy(entries, ({ path, oldPath }) => (path === oldPath ? "--no-renames" : "--find-renames"))
  for (const [flag, all] of byFlag) {
    for (const some of chunk(all, FILES_AT_ONCE)) {
      const paths = new Set(some.flatMap(({ oldPath, path }) => [oldPath, path]))
      const command = [...DIFF, flag, ...PATCH, "--raw", "-z", from, to, "--", ...paths]
      const output = await gitBytes(root, command, { maxBytes: left })
      left -= output.length
      if (left < 0) return null
      const listEnd = output.indexOf("\0\0") + 1
      // As Latin-1, every byte is one character and survives the split.
      const pieces = output.toString("latin1", listEnd + 1).split(/(?<=\n)(?=diff --git )/)
      // A file that changed its type has two patches under one header.
      const texts = [...Map.groupBy(pieces.filter(Boolean), (piece) => piece.slice(0, piece.indexOf("\n"))).values()]
      for (const [index, { path, oldPath, old }] of parseEntries(output.toString("utf8", 0, listEnd)).entries()) {
        const isAskedFor = some.some((entry) => entry.path === path && entry.oldPath === oldPath && !entry.old === !old)
        if (isAskedFor) patches.set(path, Buffer.from(texts[index]?.join("") ?? "", "latin1"))
      }
    }
  }
  return patches
}

/** The hunks between two stored texts, without a header. */
export async function diffBlobs(root: string, from: string, to: string): Promise<string> {
  const patch = await git(root, [...DIFF, ...PATCH, from, to])
  return /^@@.*/ms.exec(patch)?.[0] ?? ""
}
