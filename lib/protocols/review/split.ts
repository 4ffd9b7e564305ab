import { pack, tokensOf } from "../../rules/budget.ts"
import type { ChangedFile } from "../../rules/quotes.ts"

const TAG_TOKENS = 20

/** A patch that is too large alone goes in stretches, each under its file's header. No line is lost. */
function piecesOf({ patch }: ChangedFile, tokens: number): string[] {
  if (tokensOf(patch) + TAG_TOKENS <= tokens) return [patch]
  const start = Math.max(0, patch.search(/^@@/m))
  const header = patch.slice(0, start)
  const room = Math.max(100, tokens - tokensOf(header) - 2 * TAG_TOKENS)
  // A character takes at most one token, so a stretch of a very long line always fits.
  const lines = patch.slice(start).match(new RegExp(`[^\\n]{1,${Math.floor(room / 2)}}\\n?|\\n`, "gu")) ?? []
  return pack(lines, room, tokensOf).map(
    (stretch, index) => `${header}${index ? "(continued)\n" : ""}${stretch.join("")}`,
  )
}

/** The whole diff, split by file into parts of at most `tokens`. */
export function splitDiff(files: readonly ChangedFile[], tokens: number): string[][] {
  return pack(
    files.flatMap((file) => piecesOf(file, tokens)),
    tokens,
    (piece) => tokensOf(piece) + TAG_TOKENS,
  )
}
