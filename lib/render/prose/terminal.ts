import { type Paint, paintSpans } from "../paint.ts"
import { prefixLines } from "./markdown.ts"
import { type Part, parse } from "./parse.ts"

/* The tree as lines for a terminal. Code is never wrapped, so that it can be copied. */

const GAP = "  "
const NARROWEST = 12
const WITHOUT_SPACES = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]/u

/** A long word is left whole, since it may be a path that the user wants to copy. A script without spaces has no words. */
function wrapWords(text: string, width: number, breaksWords = WITHOUT_SPACES.test(text)): string[] {
  // A line's own indent is kept, and the spaces at which it wraps are not.
  return text.split("\n").flatMap((line) => {
    const indent = /^ */.exec(line)?.[0].slice(0, width >> 1) ?? ""
    const lines = Bun.wrapAnsi(line.replaceAll("\t", "  "), Math.max(1, width - indent.length), { hard: breaksWords })
    return lines.split("\n").map((each) => indent + each)
  })
}

/** The widest columns give way first. Null if they would get too narrow to read. */
function columnWidths(natural: readonly number[], room: number): number[] | null {
  const within = (cap: number): number[] => natural.map((width) => Math.min(width, cap))
  for (let cap = room; cap >= NARROWEST; cap--)
    if (within(cap).reduce((sum, width) => sum + width, 0) <= room) return within(cap)
  return null
}

function tableLines({ head, rows, align }: Extract<Part, { kind: "table" }>, width: number, paint: Paint): string[] {
  const titles = head.map((cell) => paint.bold(paintSpans(cell, paint)))
  const body = rows.map((row) => row.map((cell) => paintSpans(cell, paint)))
  const natural = titles.map((title, column) =>
    body.reduce((most, row) => Math.max(most, Bun.stringWidth(row[column] ?? "")), Bun.stringWidth(title)),
  )
  const widths = columnWidths(natural, width - GAP.length * (titles.length - 1))
  if (!widths) {
    const labelCells = (row: string[]): string[] =>
      row.flatMap((cell, column) => wrapWords(`${titles[column]}: ${cell}`, width))
    return body.flatMap((row, index) => [...(index ? [""] : []), ...labelCells(row)])
  }
  const padCell = (text: string, column: number): string => {
    const padding = " ".repeat(Math.max(0, (widths[column] ?? 0) - Bun.stringWidth(text)))
    return align[column] === "right" ? padding + text : text + padding
  }
  const rowLines = (row: string[]): string[] => {
    const cells = row.map((cell, column) => wrapWords(cell, widths[column] ?? 0, true))
    const height = Math.max(...cells.map(({ length }) => length))
    return Array.from({ length: height }, (_, line) =>
      cells
        .map((lines, column) => padCell(lines[line] ?? "", column))
        .join(GAP)
        .trimEnd(),
    )
  }
  const rule = paint.dim(widths.map((each) => "─".repeat(each)).join(GAP))
  return [...rowLines(titles), rule, ...body.flatMap(rowLines)]
}

function partLines(part: Part, width: number, paint: Paint): string[] {
  switch (part.kind) {
    case "paragraph":
      return wrapWords(paintSpans(part.spans, paint), width)
    case "heading": {
      const lines = wrapWords(paintSpans(part.spans, paint), width)
      if (part.level > 2) return lines.map(paint.bold)
      return paint.colours
        ? lines.map(paint.accent)
        : [...lines, "─".repeat(Math.max(...lines.map((line) => Bun.stringWidth(line))))]
    }
    case "code":
      return prefixLines(part.text.split("\n").map(paint.code), "    ")
    case "list":
      return part.items.flatMap(({ marker, parts }, index) => {
        const bullet = /\d/.test(marker) ? `${marker} ` : "• "
        const lines = partsLines(parts, width - bullet.length, paint, part.isLoose)
        const item = prefixLines(lines.length ? lines : [""], bullet, " ".repeat(bullet.length))
        return part.isLoose && index ? ["", ...item] : item
      })
    case "quote":
      return prefixLines(partsLines(part.parts, width - 2, paint), paint.dim("│ "))
    case "table":
      return tableLines(part, width, paint)
    case "rule":
      return [paint.dim("─".repeat(Math.min(width, 40)))]
  }
}

function partsLines(parts: readonly Part[], width: number, paint: Paint, isLoose = true): string[] {
  return parts.flatMap((part, index) => [
    ...(index && isLoose ? [""] : []),
    ...partLines(part, Math.max(NARROWEST, width), paint),
  ])
}

export function terminalLines(markdown: string, width: number, paint: Paint): string[] {
  return partsLines(parse(markdown), width, paint)
}
