import { pack, roomBeside, tokensOf } from "../../../base/tokens.ts"
import { materials, systemPrompt } from "../../../engine/index.ts"
import type { Seat } from "../../../log/input.ts"
import type { ReviewInput } from "../schema.ts"
import type { ChangedFile } from "./schema.ts"

const TAG_TOKENS = 20
/** The rest of a window is for what the reviewer reads, and for a repair turn. */
const DIFF_SHARE = 0.7

export function roomFor(input: ReviewInput, seat: Seat): number {
  return Math.floor(roomBeside(seat.window, [systemPrompt(input, true), ...materials(input), input.rules]) * DIFF_SHARE)
}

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
  const pieces = files.flatMap((file) => piecesOf(file, tokens))
  return pack(pieces, tokens, (piece) => tokensOf(piece) + TAG_TOKENS)
}
