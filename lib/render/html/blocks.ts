import { oneLine, withoutControls } from "../../base/text.ts"
import type { Block } from "../blocks.ts"
import { bullets } from "../blocks.ts"
import { escapedProse } from "../markdown.ts"

export const escaped = (text: string): string => Bun.escapeHTML(withoutControls(text))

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
  const cells = (tag: string, texts: string[]): string =>
    `<tr>${texts.map((text) => `<${tag}>${inline(text)}</${tag}>`).join("")}</tr>`
  switch (block.kind) {
    case "heading":
      return `<h${block.level}>${inline(block.text)}</h${block.level}>`
    case "line":
      return `<p>${inline(block.text)}</p>`
    case "prose":
      return `<div class="prose">${Bun.markdown.html(escapedProse(block.text), { noHtmlBlocks: true, noHtmlSpans: true, autolinks: false, tasklists: false })}</div>`
    case "list":
      return `<ul>${block.items.map((item) => `<li>${inline(item)}</li>`).join("")}</ul>`
    case "fold":
      return `<details><summary>${inline(block.text)}</summary>${blockHtml(bullets(block.items))}</details>`
    case "table":
      return `<div class="wide"><table>${cells("th", block.head)}${block.rows.map((row) => cells("td", row)).join("")}</table></div>`
    case "code":
      return block.language === "diff"
        ? `<pre class="diff">${diffLines(block.text)}</pre>`
        : `<pre>${escaped(block.text)}</pre>`
  }
}

export function blocksHtml(blocks: readonly Block[]): string {
  return blocks.map(blockHtml).join("\n")
}
