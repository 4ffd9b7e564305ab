import { withoutControls } from "../../base/text.ts"

/* The HTML that our own blocks and a model's prose have in common. */

export const escaped = (text: string): string => Bun.escapeHTML(withoutControls(text))

export function codeHtml(language: string, code: string): string {
  if (language !== "diff") return `<pre><code>${escaped(code)}</code></pre>`
  const kinds: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" }
  const lines = code
    .split("\n")
    .map((line) => `<span class="${kinds[line[0] ?? ""] ?? "same"}">${escaped(line)}</span>`)
  return `<pre class="diff"><code>${lines.join("\n")}</code></pre>`
}

interface Column {
  html: string
  /** Its title as plain text. */
  label: string
  align?: string | null | undefined
}

/** With more columns than these, a phone or a sheet of paper shows each row as a list of labelled values. */
const MOST_COLUMNS = { phone: 3, paper: 9 }

export function tableHtml(columns: readonly Column[], rows: readonly string[][]): string {
  const aligned = (column?: Column): string => (column?.align ? ` class="${column.align}"` : "")
  const head = columns.map((column) => `<th${aligned(column)}>${column.html}</th>`)
  const cell = (html: string, at: number): string =>
    `<td data-label="${escaped(columns[at]?.label ?? "")}"${aligned(columns[at])}><span>${html}</span></td>`
  const body = rows.map((row) => `<tr>${row.map(cell).join("")}</tr>`)
  const tooWide = Object.entries(MOST_COLUMNS).flatMap(([medium, most]) =>
    columns.length > most ? `over-${medium}` : [],
  )
  return `<div class="${["wide", ...tooWide].join(" ")}"><table><thead><tr>${head.join("")}</tr></thead><tbody>${body.join("")}</tbody></table></div>`
}
