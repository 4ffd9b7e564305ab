import { hashOf } from "../../../base/text.ts"
import type { Anchor } from "./schema.ts"

/* Where a finding's code is, in a form that survives when lines move, and that holds none of the code. */

const MOST_LINES = 10
const MOST_BLOCK_LINES = 40

export interface HashedLine {
  hash: string
  /** "top" begins a function or a class, or stands outside all of them. */
  kind: "blank" | "top" | "indented"
}

export function hashLines(text: string): HashedLine[] {
  return text.split("\n").map((line) => ({
    hash: Bun.SHA256.hash(line.replace(/\s+/g, ""), "hex").slice(0, 10),
    kind: !line.trim() ? "blank" : /^\s/.test(line) ? "indented" : "top",
  }))
}

/** The index of each place that has these lines. */
export function findCopies(lines: readonly HashedLine[], code: readonly string[]): number[] {
  return [...lines.keys()].filter((at) => code.every((hash, offset) => lines[at + offset]?.hash === hash))
}

/** What leads up to a line decides what it does: the same call is harmless in one function, and a hole in the next. */
function hashBlock(lines: readonly HashedLine[], at: number): string {
  const above = lines.slice(Math.max(0, at - MOST_BLOCK_LINES), at + 1)
  const top = above.findLastIndex(({ kind }) => kind === "top")
  const block = above.slice(Math.max(0, top)).filter(({ kind }) => kind !== "blank")
  return hashOf(
    block.map(({ hash }) => hash),
    10,
  )
}

export function anchorAt(lines: readonly HashedLine[], line: number | null, length: number): Anchor | undefined {
  if (!line || line > lines.length) return undefined
  const [start, end] = [line - 1, line - 1 + Math.min(MOST_LINES, length)]
  const code = lines.slice(start, end).map(({ hash }) => hash)
  const hash = hashBlock(lines, start)
  const alike = findCopies(lines, code).filter((at) => hashBlock(lines, at) === hash)
  return {
    code,
    around: [lines[start - 1]?.hash ?? "", lines[end]?.hash ?? ""],
    block: { hash, nth: alike.indexOf(start), of: alike.length },
  }
}

/** The lines at which that code now stands. There are several only where nothing tells its copies apart. */
export function locateAnchor(lines: readonly HashedLine[], { code, around, block }: Anchor): number[] {
  const copies = findCopies(lines, code)
  const inBlock = block ? copies.filter((at) => hashBlock(lines, at) === block.hash) : []
  if (block && inBlock.length === block.of) return inBlock.slice(block.nth, block.nth + 1).map((at) => at + 1)
  const sameNeighbours = (at: number): number =>
    Number((lines[at - 1]?.hash ?? "") === around[0]) + Number((lines[at + code.length]?.hash ?? "") === around[1])
  const byNeighbours = Map.groupBy(inBlock.length ? inBlock : copies, sameNeighbours)
  return (byNeighbours.get(2) ?? byNeighbours.get(1) ?? byNeighbours.get(0) ?? []).map((at) => at + 1)
}

export function isSameCode(a: Anchor | undefined, b: Anchor | undefined): boolean {
  return Bun.deepEquals([a?.code, a?.block], [b?.code, b?.block])
}
