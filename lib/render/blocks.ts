/** The view model of a document. Every string in it is untrusted text, which each renderer makes safe for its medium. */
export type Block =
  /** What stands under a heading that `isSetAside` no longer holds, and a page greys it. */
  | { kind: "heading"; level: number; text: string; anchor?: string | undefined; isSetAside?: boolean }
  | { kind: "line"; text: string }
  /** A user's or a model's own markdown. */
  | { kind: "prose"; text: string }
  | { kind: "list"; items: string[] }
  | { kind: "table"; head: string[]; rows: Cell[][] }
  /** Shown on request where the medium can do that. In a chat only its summary is. */
  | { kind: "fold"; text: string; body: Block[] }
  | { kind: "code"; language: string; text: string }
  /** Only a page draws it, so it must show nothing that a table does not say too. */
  | { kind: "plot"; text: string; points: PlotPoint[] }

/** A page makes a link of a cell that names a heading's anchor. */
export interface Cell {
  text: string
  anchor?: string
  /** A page marks the cell by it. */
  tone?: "good" | "bad" | undefined
}

/** A share at a price in dollars. */
export interface PlotPoint {
  x: number
  y: number
  range: [low: number, high: number]
  label: string
  title: string
  isLabelled: boolean
  isChosen: boolean
}

export const heading = (level: number, text: string, anchor?: string): Block => ({
  kind: "heading",
  level,
  text,
  anchor,
})
export const linkTo = (anchor: string, text: string): Cell => ({ text, anchor })
export const line = (text: string): Block => ({ kind: "line", text })
export const prose = (text: string): Block => ({ kind: "prose", text })
export const bullets = (items: string[]): Block => ({ kind: "list", items })
export const folded = (text: string, body: Block[]): Block => ({ kind: "fold", text, body })
export const code = (language: string, text: string): Block => ({ kind: "code", language, text })

export function table(head: string[], rows: (string | number | Cell)[][]): Block {
  const cellOf = (value: string | number | Cell): Cell => (typeof value === "object" ? value : { text: String(value) })
  return { kind: "table", head, rows: rows.map((row) => row.map(cellOf)) }
}

function isEmpty(block: Block): boolean {
  return (block.kind === "list" && block.items.length === 0) || (block.kind === "table" && block.rows.length === 0)
}

/** A titled part of a document, or nothing if it would be empty. */
export function section(title: string, ...body: Block[]): Block[] {
  const filled = body.filter((block) => !isEmpty(block))
  return filled.length ? [heading(2, title), ...filled] : []
}
