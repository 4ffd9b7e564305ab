import { oneLine } from "../../base/text.ts"
import type { Block, Cell } from "../blocks.ts"
import { bullets } from "../blocks.ts"
import { escapedProse } from "../markdown.ts"
import { escaped } from "./escape.ts"
import { plotHtml } from "./plot.ts"

const inline = (text: string): string => escaped(oneLine(text)).replace(/`([^`]+)`/g, "<code>$1</code>")

function diffLines(text: string): string {
  const kinds: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" }
  return text
    .trimEnd()
    .split("\n")
    .map((line) => `<span class="${kinds[line[0] ?? ""] ?? "same"}">${escaped(line)}</span>`)
    .join("")
}

function blockHtml(block: Block): string {
  const cellHtml = ({ text, anchor }: Cell): string =>
    anchor ? `<a href="#${escaped(anchor)}">${inline(text)}</a>` : inline(text)
  const cells = (tag: string, row: Cell[]): string =>
    `<tr>${row.map((cell) => `<${tag}>${cellHtml(cell)}</${tag}>`).join("")}</tr>`
  switch (block.kind) {
    case "heading":
      return `<h${block.level}${block.anchor ? ` id="${escaped(block.anchor)}"` : ""}>${inline(block.text)}</h${block.level}>`
    case "line":
      return `<p>${inline(block.text)}</p>`
    case "prose":
      return `<div class="prose">${Bun.markdown.html(escapedProse(block.text), { noHtmlBlocks: true, noHtmlSpans: true, autolinks: false, tasklists: false })}</div>`
    case "list":
      return `<ul>${block.items.map((item) => `<li>${inline(item)}</li>`).join("")}</ul>`
    case "fold":
      return `<details><summary>${inline(block.text)}</summary>${blockHtml(bullets(block.items))}</details>`
    case "table":
      return `<div class="wide"><table>${cells(
        "th",
        block.head.map((text) => ({ text })),
      )}${block.rows.map((row) => cells("td", row)).join("")}</table></div>`
    case "plot":
      return plotHtml(block.text, block.points)
    case "code":
      return block.language === "diff"
        ? `<pre class="diff">${diffLines(block.text)}</pre>`
        : `<pre>${escaped(block.text)}</pre>`
  }
}

export function blocksHtml(blocks: readonly Block[]): string {
  return blocks.map(blockHtml).join("\n")
}
