import { oneLine, withoutControls } from "../../base/text.ts"
import { scanFences, unclosedFence } from "../../replies/fences.ts"
import { isInert } from "./lexer.ts"
import { listSpanRuns, type Part, parse, parseLine, type Span } from "./parse.ts"

/* The tree as markdown again. What must stay text goes into a code span, which every renderer leaves alone. */

/** How the markdown is written for one kind of reader. */
interface Dialect {
  text(text: string): string
  url(text: string): string
  /** Guards a line that would otherwise open a block. */
  line(line: string): string
  lineEnd: string
  language(name: string): string
}

function ticksAround(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least))
}

function codeSpan(text: string): string {
  // Some renderers take a backslash before the closing tick for an escape.
  const padding = /^`|[`\\]$|^ .*[^ ].* $/.test(text) ? " " : ""
  return ticksAround(text, 1) + padding + text + padding + ticksAround(text, 1)
}

export function codeBlock(language: string, code: string): string {
  return [ticksAround(code, 3) + language, ...(code ? [code] : []), ticksAround(code, 3)].join("\n")
}

/** How a line opens a list, a heading, a quote, a fence, a rule or a table's ruler. */
const BLOCK_START = /^(?:[#>|]|[-+*](?:\s|$)|~~~|`{3,}[^`]*$|[-=*_:][-=*_:|\s]*$)/
const LIST_NUMBER = /^(\s*\d+)([.)](?:\s|$))/

export function escapeBlockStart(line: string): string {
  const text = line.trimStart()
  return BLOCK_START.test(text) ? `${line.slice(0, -text.length)}\\${text}` : line.replace(LIST_NUMBER, "$1\\$2")
}

/** Escapes all that any renderer might take for markup. */
const STRICT: Dialect = {
  text: (text) =>
    text.replace(/[\\`[~]|(?<! )\*|\*(?! )|\b_+|_+\b|&(?=#?\w+;)|<(?! )/g, (marks) => marks.replace(/./g, "\\$&")),
  url: codeSpan,
  line: escapeBlockStart,
  lineEnd: "  \n",
  // GitHub draws these languages instead of showing them.
  language: (name) => (/mermaid|geojson|topojson|stl|math/i.test(name) ? "" : name),
}

/** A word that GitHub would turn into a mention, a reference or a link. */
const ACTIVE_WORD = /(?<!\S)(?=\S*?(?:@|#\d|GH-\d|www\.|:\/\/))(\S+)/i

/** For a comment on GitHub, where a block of the language "suggestion" could be committed with one click. */
const COMMENT: Dialect = {
  ...STRICT,
  text: (text) =>
    text
      .split(ACTIVE_WORD)
      .map((part, index) => (index % 2 ? codeSpan(part) : STRICT.text(part)))
      .join(""),
  language: (name) => (/suggestion/i.test(name) ? "" : STRICT.language(name)),
}

/** For readers who may see the markdown itself, where a backslash is noise. */
const LIGHT: Dialect = { ...STRICT, text: (text) => text, url: (text) => text, lineEnd: "\n" }

/** OpenCode's panels show backslashes, hide any bracket that is not code, and would download a grammar for a language. */
const PANEL: Dialect = {
  ...LIGHT,
  text: (text) => text.replace(/\[ \]|\S+/g, (word) => (word.includes("[") ? codeSpan(word) : word)),
  line: (line) => line,
  language: () => "",
}

/** Some renderers would end the emphasis inside a code span that holds ticks, and so let its content out. */
const emphasise = (mark: string, text: string): string => (text.includes("``") ? text : mark + text + mark)

function spansText(spans: readonly Span[], dialect: Dialect): string {
  const texts = spans.map((span) => {
    if (span.kind === "break") return dialect.lineEnd
    if ("spans" in span) return emphasise(span.mark, spansText(span.spans, dialect))
    return span.kind === "text" || span.kind === "url" ? dialect[span.kind](span.text) : codeSpan(span.text)
  })
  // The ticks of two code spans would run together.
  return texts
    .map((text, index) => (text.startsWith("`") && texts[index - 1]?.endsWith("`") ? ` ${text}` : text))
    .join("")
}

export function tableText(head: readonly string[], rows: readonly string[][], rulers: readonly string[] = []): string {
  const withBarsEscaped = (cell: string): string =>
    cell.replace(/(\\*)\|/g, (all, slashes: string) => (slashes.length % 2 ? all : `${slashes}\\|`))
  const row = (cells: readonly string[]): string => `| ${cells.map(withBarsEscaped).join(" | ")} |`
  return [row(head), `|${head.map((_, column) => `${rulers[column] ?? "---"}|`).join("")}`, ...rows.map(row)].join("\n")
}

export function prefixLines(lines: readonly string[], first: string, others = first): string[] {
  return lines.map((line, index) => {
    const prefix = index ? others : first
    return line ? prefix + line : prefix.trimEnd()
  })
}

export const blockQuote = (text: string): string => prefixLines(text.split("\n"), "> ").join("\n")

const RULERS = { left: ":--", center: ":-:", right: "--:" }

function partText(part: Part, dialect: Dialect): string {
  const paragraph = (spans: readonly Span[]): string =>
    spansText(spans, dialect).trimStart().split("\n").map(dialect.line).join("\n")
  switch (part.kind) {
    case "paragraph":
      return paragraph(part.spans)
    case "heading": {
      // Only our own headings make a document's outline.
      const spans = part.spans.flatMap((span) => (span.kind === "strong" ? span.spans : span))
      return spans.length ? paragraph([{ kind: "strong", mark: "**", spans }]) : ""
    }
    case "code":
      return codeBlock(dialect.language(part.language), part.text)
    case "list": {
      const items = part.items.map(({ marker, parts }) => {
        const isTight = !part.isLoose && parts.slice(1).every(canInterrupt)
        const lines = partsText(parts, dialect, isTight ? "\n" : "\n\n").split("\n")
        return prefixLines(lines, `${marker} `, " ".repeat(marker.length + 1)).join("\n")
      })
      return items.join(part.isLoose ? "\n\n" : "\n")
    }
    case "quote":
      return blockQuote(partsText(part.parts, dialect))
    case "table": {
      const cells = (row: Span[][]): string[] => row.map((cell) => spansText(cell, dialect))
      const rulers = part.align.map((side) => (side ? RULERS[side] : "---"))
      return tableText(cells(part.head), part.rows.map(cells), rulers)
    }
    case "rule":
      return "___"
  }
}

/** Whether a part can follow a paragraph with no blank line between them. */
function canInterrupt(part: Part): boolean {
  const [first] = part.kind === "list" ? part.items : []
  return part.kind === "code" || (first !== undefined && first.parts.length > 0 && /^(?:\D|1\D)/.test(first.marker))
}

function partsText(parts: readonly Part[], dialect: Dialect, gap = "\n\n"): string {
  return parts
    .map((part) => partText(part, dialect))
    .filter(Boolean)
    .join(gap)
}

const hasLiteral = (spans: readonly Span[]): boolean =>
  spans.some((span) => span.kind === "literal" || ("spans" in span && hasLiteral(span.spans)))

/** The text itself, with a fence that it left open closed, and its headings below ours. */
function asWritten(markdown: string): string {
  const lines = scanFences(withoutControls(markdown))
  const texts = lines.map(({ text, role }) => (role === "prose" ? text.replace(/^ {0,3}#{1,2}(?= )/, "###") : text))
  const open = unclosedFence(lines)
  return [...texts, ...(open ? [open.indent + open.mark] : [])].join("\n")
}

/** Renderers differ over tangled emphasis. If one might still find a tag in it, all of it becomes code. */
export function fileProse(markdown: string, dialect = STRICT): string {
  const strict = partsText(parse(markdown), dialect)
  return isInert(strict) ? strict : codeBlock("", withoutControls(markdown))
}

export function fileLine(line: string, dialect = STRICT): string {
  const strict = spansText(parseLine(line), dialect)
  return isInert(escapeBlockStart(strict)) ? strict : codeSpan(oneLine(line))
}

/** For a chat or a pipe: as it was written, unless something in it would act. */
export function chatProse(markdown: string): string {
  const parts = parse(markdown)
  const written = asWritten(markdown)
  if (!listSpanRuns(parts).some(hasLiteral) && isInert(written)) return written
  const light = partsText(parts, LIGHT)
  return isInert(light) ? light : fileProse(markdown)
}

export function chatLine(text: string): string {
  const line = oneLine(text)
  if (!/[<[*_~\\]/.test(line)) return line
  const spans = parseLine(line)
  const light = hasLiteral(spans) ? spansText(spans, LIGHT) : line
  return isInert(escapeBlockStart(light)) ? light : fileLine(line)
}

export const commentProse = (markdown: string): string => fileProse(markdown, COMMENT)
export const commentLine = (line: string): string => fileLine(line, COMMENT)

export const panelProse = (markdown: string): string => partsText(parse(markdown), PANEL)
