import type { Anchor } from "../schema.ts"

/* Where a finding's code is, in a form that survives when lines move, and that holds none of the code. */

const MOST_LINES = 10

export function lineHashes(text: string): string[] {
  return text.split("\n").map((line) => Bun.SHA256.hash(line.replace(/\s+/g, ""), "hex").slice(0, 10))
}

export function anchorAt(hashes: readonly string[], line: number | null, quote: string): Anchor | undefined {
  if (!line || line > hashes.length) return undefined
  const end = line - 1 + Math.min(MOST_LINES, quote.trim().split("\n").length)
  return { code: hashes.slice(line - 1, end), around: [hashes[line - 2] ?? "", hashes[end] ?? ""] }
}

/** The line at which that code now stands. Of several alike it is the one with the same neighbours, then the nearest. */
export function lineOfAnchor(hashes: readonly string[], { code, around }: Anchor, was: number | null): number | null {
  const starts = [...hashes.keys()].filter((at) => code.every((hash, offset) => hashes[at + offset] === hash))
  const neighbours = (at: number): number =>
    Number(hashes[at - 1] === around[0]) + Number(hashes[at + code.length] === around[1])
  const distance = (at: number): number => Math.abs(at + 1 - (was ?? 1))
  const [best] = starts.sort((a, b) => neighbours(b) - neighbours(a) || distance(a) - distance(b))
  return best === undefined ? null : best + 1
}
