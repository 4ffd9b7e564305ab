import { codeHtml, escaped } from "../html/elements.ts"
import { tableHtml } from "../html/table.ts"
import { type Part, parse, parseLine, plainText, type Span } from "./parse.ts"

function spansHtml(spans: readonly Span[]): string {
  const pieces = spans.map((span) => {
    if (span.kind === "break") return "<br>"
    if ("spans" in span) return `<${span.kind}>${spansHtml(span.spans)}</${span.kind}>`
    return span.kind === "code" ? `<code>${escaped(span.text)}</code>` : escaped(span.text)
  })
  return pieces.join("")
}

function partHtml(part: Part): string {
  switch (part.kind) {
    case "paragraph":
      return `<p>${spansHtml(part.spans)}</p>`
    case "heading":
      // Only our own headings make the page's outline.
      return `<p class="title"><strong>${spansHtml(part.spans)}</strong></p>`
    case "code":
      return codeHtml(part.language, part.text)
    case "list": {
      const parseNumber = (marker = ""): number => Number.parseInt(marker, 10)
      const tag = Number.isNaN(parseNumber(part.items[0]?.marker)) ? "ul" : "ol"
      // "1." before every item is markdown's way to have them counted.
      const isCounted = part.items.every(({ marker }) => marker === part.items[0]?.marker) && part.items.length > 1
      const items = part.items.map(
        ({ marker, parts }) =>
          `<li${tag === "ol" && !isCounted ? ` value="${parseNumber(marker)}"` : ""}>${partsHtml(parts)}</li>`,
      )
      return `<${tag}${part.isLoose ? "" : ' class="tight"'}>${items.join("")}</${tag}>`
    }
    case "quote":
      return `<blockquote>${partsHtml(part.parts)}</blockquote>`
    case "table": {
      const columns = part.head.map((cell, at) => ({
        html: spansHtml(cell),
        label: plainText(cell),
        align: part.align[at],
      }))
      const rows = part.rows.map((row) => row.map(spansHtml))
      return tableHtml(columns, rows)
    }
    case "rule":
      return "<hr>"
  }
}

const partsHtml = (parts: readonly Part[]): string => parts.map(partHtml).join("")

export const proseHtml = (markdown: string): string => partsHtml(parse(markdown))
export const lineHtml = (text: string): string => spansHtml(parseLine(text))
