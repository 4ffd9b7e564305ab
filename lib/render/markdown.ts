import { oneLine, withoutControls } from "../base/text.ts"
import { scanFences, unclosedFence } from "../replies/fences.ts"
import type { Block } from "./blocks.ts"

/** An escape, a code span, or a character that could open a tag, a link or a span. */
const INLINE = /\\.|(?<!`)(`{1,8})(?!`)(.{1,500}?)(?<!`)\1(?!`)|[`<[]|&(?=#)|\\$/g
/** A heading mark, also inside lists and quotes. */
const HEADING = /^((?:[\s>]|[-*+]\s|\d+[.)]\s)*)#{1,6}(?:\s+|$)(.*)$/

function escapeInline(text: string): string {
  return text.replace(INLINE, (match, ticks?: string) => {
    if (match.startsWith("\\")) return match.length > 1 ? match : "\\\\"
    // A table splits its cells before it reads code spans, which would let this one's content out.
    if (ticks && !(match.includes("|") && /[<[]/.test(match))) return match
    return match.replace(/[`<[\\&]/g, "\\$&")
  })
}

/** Walks markdown line by line. Fences move to the margin and are closed, so that a renderer sees the same code as we do. */
function mapOutsideCode(text: string, change: (line: string, next: string) => string): string[] {
  const source = scanFences(withoutControls(text))
  const lines = source.map(({ text: line, role, fence }, index) => {
    if (role === "prose") return change(line, source[index + 1]?.text ?? "")
    if (role === "code") return line.slice(Math.min(fence.indent.length, line.length - line.trimStart().length))
    // GitHub draws these languages instead of showing them.
    return role === "close" || /mermaid|geojson|topojson|stl|math/i.test(fence.info)
      ? fence.mark
      : fence.mark + fence.info
  })
  const open = unclosedFence(source)
  return open ? [...lines, open.mark] : lines
}

/** Prose that keeps its emphasis, lists and code, but can hold no tag, link, image, heading or coded character. */
export function escapedProse(text: string): string {
  const lines = mapOutsideCode(text, (line, next) =>
    // Markdown would run a ballot into the line before it.
    escapeInline(line && /^[A-Z]{3,}[:：]/.test(next) ? `${line}  ` : line)
      .replace(HEADING, (_, before: string, title: string) =>
        title ? `${before}**${title.replaceAll("**", "")}**` : before,
      )
      .replace(/^([\s>]*)(=+|-+)\s*$/, "$1\\$2"),
  )
  return lines.join("\n")
}

/** Defused prose for OpenCode's renderer, which shows backslashes, and hides any bracket that is not code. */
export function unescaped(prose: string): string {
  const plain = (match: string): string => (match.startsWith("\\") ? match.slice(-1) : match)
  const brackets = /(`+)[^`]*\1|(?:\\\[)+/g
  return mapOutsideCode(prose, (line) =>
    line
      .replace(brackets, (match, ticks?: string) => (ticks ? match : `\`${"[".repeat(match.length / 2)}\``))
      .replace(INLINE, plain),
  ).join("\n")
}

function quoted(text: string): string {
  return escapedProse(text)
    .split("\n")
    .map((line) => (line ? `> ${line}` : ">"))
    .join("\n")
}

/** Prose as it was written, with a fence that a model left open closed. */
function asWritten(text: string): string {
  const open = unclosedFence(scanFences(withoutControls(text)))
  return open ? `${withoutControls(text)}\n${open.mark}` : withoutControls(text)
}

function render(
  blocks: readonly Block[],
  inline: (text: string) => string,
  long: (text: string) => string,
  folds = false,
): string {
  const row = (cells: string[]): string => `| ${cells.map((cell) => inline(cell).replaceAll("|", "\\|")).join(" | ")} |`
  const paragraph = (text: string): string =>
    inline(text).replace(/^(\d*)((?<=\d)[.)](?= )|(?<!\d)[#>~+*=-])/, "$1\\$2")
  const parts = blocks
    .filter((block) => block.kind !== "plot")
    .map((block) => {
      switch (block.kind) {
        case "heading":
          return `${"#".repeat(block.level)} ${inline(block.text)}`
        case "line":
          return paragraph(block.text)
        case "prose":
          return long(block.text)
        case "list":
          return block.items.map((item) => `- ${paragraph(item)}`).join("\n")
        case "fold": {
          if (!folds) return paragraph(block.text)
          const items = block.items.map((item) => `- ${paragraph(item)}`).join("\n")
          return `<details><summary>${Bun.escapeHTML(oneLine(block.text))}</summary>\n\n${items}\n\n</details>`
        }
        case "table":
          return [
            row(block.head),
            `|${"---|".repeat(block.head.length)}`,
            ...block.rows.map((cells) => row(cells.map(({ text }) => text))),
          ].join("\n")
        default: {
          const text = withoutControls(block.text).trimEnd()
          const fence = "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3))
          return `${fence}${block.language}\n${text}\n${fence}`
        }
      }
    })
  return `${parts.join("\n\n")}\n`
}

/** For a chat or a terminal, where a verdict should arrive as it was written. */
export function toChat(blocks: readonly Block[]): string {
  return render(blocks, oneLine, asWritten)
}

/** For a file that others will open in a browser. */
export function toMarkdown(blocks: readonly Block[]): string {
  return render(blocks, (text) => escapeInline(oneLine(text)), quoted, true)
}
