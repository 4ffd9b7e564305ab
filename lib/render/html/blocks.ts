import { withoutControls } from "../../base/text.ts"
import type { Block, Cell } from "../blocks.ts"
import { lineHtml, proseHtml } from "../prose/html.ts"
import { codeHtml, escaped } from "./elements.ts"
import { plotHtml } from "./plot.ts"
import { tableHtml } from "./table.ts"

function cellHtml({ text, anchor, tone }: Cell): string {
  const html = anchor ? `<a href="#${escaped(anchor)}">${lineHtml(text)}</a>` : lineHtml(text)
  return tone ? `<span class="${tone}">${html}</span>` : html
}

function blockHtml(block: Block): string {
  switch (block.kind) {
    case "heading": {
      const id = block.anchor ? ` id="${escaped(block.anchor)}"` : ""
      return `<h${block.level}${id}${block.isSetAside ? ' class="set-aside"' : ""}>${lineHtml(block.text)}</h${block.level}>`
    }
    case "line":
      return `<p>${lineHtml(block.text)}</p>`
    case "prose":
      return `<div class="prose" dir="auto">${proseHtml(block.text)}</div>`
    case "list":
      return `<ul>${block.items.map((item) => `<li>${lineHtml(item)}</li>`).join("")}</ul>`
    case "fold":
      return `<details><summary>${lineHtml(block.text)}</summary>${blocksHtml(block.body)}</details>`
    case "table":
      return tableHtml(
        block.head.map((label) => ({ label, html: lineHtml(label) })),
        block.rows.map((row) => row.map(cellHtml)),
      )
    case "plot":
      return plotHtml(block.text, block.points)
    case "code":
      return codeHtml(block.language, withoutControls(block.text).trimEnd())
  }
}

export function blocksHtml(blocks: readonly Block[]): string {
  return blocks.map(blockHtml).join("\n")
}
