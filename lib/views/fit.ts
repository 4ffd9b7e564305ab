import { clip } from "../rules/budget.ts"
import { type Block, line } from "./blocks.ts"
import { toChat } from "./markdown.ts"

/** A little under OpenCode's limits on a tool's output, past which it keeps only the head. */
const MAX_BYTES = 50_000
const MAX_LINES = 1950

function fits(text: string): boolean {
  return Buffer.byteLength(text) <= MAX_BYTES && text.split("\n").length <= MAX_LINES
}

/** Renders a result for a tool. `extra` goes first, from its end; then the longest texts lose their middles. */
export function fitted(essential: readonly Block[], extra: readonly Block[], whole: string): string {
  const all = toChat([...essential, ...extra])
  if (fits(all)) return all
  const notice = line(`Shortened to fit. \`${whole}\` gives all of it.`)
  for (let kept = extra.length >> 1; kept > 0; kept = Math.floor(kept * 0.8)) {
    const text = toChat([...essential, ...extra.slice(0, kept), notice])
    if (fits(text)) return text
  }
  for (let tokens = MAX_BYTES / 3; ; tokens *= 0.9) {
    const entries = Math.ceil(tokens / 50)
    const shorter = essential.map((block): Block => {
      if (block.kind === "prose" || block.kind === "code") return { ...block, text: clip(block.text, tokens) }
      if (block.kind === "table") return { ...block, rows: block.rows.slice(0, entries) }
      return block.kind === "list" ? { ...block, items: block.items.slice(0, Math.max(entries, 12)) } : block
    })
    const text = toChat([...shorter, notice])
    if (fits(text) || tokens < 50) return text
  }
}
