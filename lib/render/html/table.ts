import { breakAfterSlashes, escaped } from "./elements.ts"

/* Tables that fit a phone and a sheet of paper without a break inside a word. */

interface Column {
  html: string
  /** Its title as plain text. */
  label: string
  align?: string | null | undefined
}

/** With more columns or characters than these, a medium shows each row as a list of labelled values. */
const ROOM = { phone: { columns: 3, chars: 36 }, paper: { columns: 9, chars: 96 } }
const GAP_CHARS = 2

const TAG_OR_WORD = /<[^>]*>|[^\s<]+/g

/** A path or a model's name stays on one line. A long one may break after a slash or a hyphen, where it has to. */
function keepNamesWhole(html: string): string {
  return html.replace(TAG_OR_WORD, (piece) => {
    if (piece.startsWith("<") || !/.[/-]./.test(piece)) return piece
    const classes = piece.length > ROOM.phone.chars ? "name" : "name short"
    return `<span class="${classes}">${breakAfterSlashes(piece)}</span>`
  })
}

function measureLongestWord(html: string): number {
  const words = html
    .replace(/<[^>]*>/g, "")
    .replace(/&#?\w+;/g, "&")
    .split(/\s/)
  return words.reduce((longest, { length }) => Math.max(longest, length), 0)
}

export function tableHtml(columns: readonly Column[], rows: readonly string[][]): string {
  const aligned = (column?: Column): string => (column?.align ? ` class="${column.align}"` : "")
  const head = columns.map((column) => `<th${aligned(column)}>${column.html}</th>`)
  const cell = (html: string, at: number): string =>
    `<td data-label="${escaped(columns[at]?.label ?? "")}"${aligned(columns[at])}><span>${keepNamesWhole(html)}</span></td>`
  const body = rows.map((row) => `<tr>${row.map(cell).join("")}</tr>`)
  const chars = columns
    .map(({ html }, at) => measureLongestWord([html, ...rows.map((row) => row[at] ?? "")].join(" ")))
    .reduce((sum, longest) => sum + longest + GAP_CHARS, 0)
  const tooWide = Object.entries(ROOM).flatMap(([medium, room]) =>
    columns.length > room.columns || chars > room.chars ? `over-${medium}` : [],
  )
  return `<div class="${["wide", ...tooWide].join(" ")}"><table><thead><tr>${head.join("")}</tr></thead><tbody>${body.join("")}</tbody></table></div>`
}
