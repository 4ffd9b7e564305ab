import { git, gitBytes } from "../../../workspace/git.ts"

/** Whatever the user's git settings say, the output has this one form. */
const DIFF = [
  ...["diff", "--find-renames", "--no-ext-diff", "--no-textconv", "--no-relative", "--no-color"],
  ...["--ignore-submodules=none", "--submodule=short", "--src-prefix=a/", "--dst-prefix=b/"],
]
const PATCH = ["--patch", "--text", "--unified=3", "--inter-hunk-context=0", "--diff-algorithm=myers"]
/** ":100644 100644 <old id> <new id> M", then the path, or for a rename both paths. */
const RAW_ENTRY = /:(\d+) (\d+) (\w+) (\w+) (?:R\d*\0([^\0]+)|\w+)\0([^\0]+)\0/gy
const FILES_AT_ONCE = 200

export const SUBMODULE = "160000"
export const SYMLINK = "120000"
export const ABSENT = "000000"

/** Two commits or trees. */
export interface Sides {
  from: string
  to: string
}

export interface DiffEntry {
  path: string
  /** Differs from `path` in a rename. */
  oldPath: string
  /** Git's modes of the two sides, such as "100644". */
  modes: string[]
  /** The ids of the sides that are files. */
  objects: string[]
}

function entriesIn(raw: string): DiffEntry[] {
  return [...raw.matchAll(RAW_ENTRY)].map(([, oldMode = "", mode = "", oldId = "", id = "", oldPath, path = ""]) => ({
    path,
    oldPath: oldPath ?? path,
    modes: [oldMode, mode],
    objects: [oldId, id].filter((object, side) => /[^0]/.test(object) && [oldMode, mode][side] !== SUBMODULE),
  }))
}

/** What differs, without the text of it. */
export async function changedEntries(root: string, { from, to }: Sides): Promise<DiffEntry[]> {
  return entriesIn(await git(root, [...DIFF, "--raw", "-z", "--no-abbrev", from, to, "--"]))
}

export async function objectSizes(root: string, objects: readonly string[]): Promise<Map<string, number>> {
  if (objects.length === 0) return new Map()
  const listed = await git(root, ["cat-file", "--batch-check"], { stdin: objects.map((id) => `${id}\n`).join("") })
  return new Map([...listed.matchAll(/^(\w+) blob (\d+)$/gm)].map(([, id = "", size]) => [id, Number(size)]))
}

/** The patch of each entry, as bytes. Null once they pass `maxBytes` together. */
export async function readPatches(
  root: string,
  { from, to }: Sides,
  entries: readonly DiffEntry[],
  maxBytes: number,
): Promise<Map<string, Buffer> | null> {
  const patches = new Map<string, Buffer>()
  let left = maxBytes
  for (let at = 0; at < entries.length; at += FILES_AT_ONCE) {
    const paths = entries.slice(at, at + FILES_AT_ONCE).flatMap(({ oldPath, path }) => [oldPath, path])
    const command = [...DIFF, ...PATCH, "--raw", "-z", from, to, "--", ...new Set(paths)]
    const output = await gitBytes(root, command, { maxBytes: left })
    left -= output.length
    if (left < 0) return null
    const listEnd = output.indexOf("\0\0") + 1
    // As Latin-1, every byte is one character and survives the split.
    const pieces = output.toString("latin1", listEnd + 1).split(/(?<=\n)(?=diff --git )/)
    // A file that changed its type has two patches under one header.
    const texts = [...Map.groupBy(pieces.filter(Boolean), (piece) => piece.slice(0, piece.indexOf("\n"))).values()]
    const listed = entriesIn(output.toString("utf8", 0, listEnd))
    if (listed.length !== texts.length) throw new Error("git listed other files than it gave patches for.")
    for (const [index, { path }] of listed.entries())
      patches.set(path, Buffer.from(texts[index]?.join("") ?? "", "latin1"))
  }
  return patches
}

/** The hunks between two stored texts, without a header. */
export async function diffBlobs(root: string, from: string, to: string): Promise<string> {
  const patch = await git(root, [...DIFF, ...PATCH, from, to])
  return /^@@.*/ms.exec(patch)?.[0] ?? ""
}
