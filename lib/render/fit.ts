import { clip } from "../base/tokens.ts"
import { type Block, line } from "./blocks.ts"
import { toChat } from "./markdown.ts"

/** A little under OpenCode's limits on a tool's output, past which it keeps only the head. */
const MAX_BYTES = 50_000
const MAX_LINES = 1950
const SHORTEST_TOKENS = 100
/** The heading and the list of "Run". */
const CLOSING_BLOCKS = 2

function shortened(block: Block, tokens: number): Block {
  const entries = Math.ceil(tokens / 50)
  if (block.kind === "table") return { ...block, rows: block.rows.slice(0, entries) }
  if (block.kind === "list")
    return { ...block, items: block.items.slice(0, Math.max(entries, 12)).map((item) => clip(item, tokens)) }
  return { ...block, text: clip(block.text, tokens) }
}

/**
 * Renders a result for a tool. `extra` goes first, from its end. Then the longest texts lose their middles, and at last
 * the result loses its own, since it opens with the verdict and closes with the run.
 */
export function fitToTool(
  essential: readonly Block[],
  extra: readonly Block[],
  whole: string,
  bytes = MAX_BYTES,
): string {
  const fits = (text: string): boolean => Buffer.byteLength(text) <= bytes && text.split("\n").length <= MAX_LINES
  const all = toChat([...essential, ...extra])
  if (fits(all)) return all
  const notice = line(`Shortened to fit. \`${whole}\` gives all of it.`)
  for (let kept = extra.length >> 1; kept > 0; kept = Math.floor(kept * 0.8)) {
    const text = toChat([...essential, ...extra.slice(0, kept), notice])
    if (fits(text)) return text
  }
  let blocks = essential
  for (let tokens = bytes / 3; tokens > SHORTEST_TOKENS; tokens *= 0.8) {
    blocks = essential.map((block) => shortened(block, tokens))
    const text = toChat([...blocks, notice])
    if (fits(text)) return text
  }
  for (let kept = blocks.length - CLOSING_BLOCKS; ; kept = Math.floor(kept * 0.8)) {
    const text = toChat([...blocks.slice(0, Math.max(0, kept)), ...blocks.slice(-CLOSING_BLOCKS), notice])
    if (fits(text) || kept <= 0) return text
  }
}
