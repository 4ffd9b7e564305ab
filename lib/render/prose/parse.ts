import type { MarkedToken, Token, Tokens } from "marked"
import { oneLine, withoutControls } from "../../base/text.ts"
import { scanFences } from "../../replies/fences.ts"
import { literalTokens } from "./lexer.ts"

/* A model's markdown as a small tree. Every medium is printed from it. */

export type Span =
  /** A "literal" is a tag, a link, an image or a name that markdown would change. */
  | { kind: "text" | "code" | "literal" | "url"; text: string }
  | { kind: "strong" | "em" | "del"; mark: string; spans: Span[] }
  | { kind: "break" }

interface Item {
  /** As it was written, such as "-" or "2.". */
  marker: string
  parts: Part[]
}

export type Part =
  | { kind: "paragraph"; spans: Span[] }
  | { kind: "heading"; level: number; spans: Span[] }
  | { kind: "code"; language: string; text: string }
  | { kind: "list"; isLoose: boolean; items: Item[] }
  | { kind: "quote"; parts: Part[] }
  | { kind: "table"; align: ("left" | "center" | "right" | null)[]; head: Span[][]; rows: Span[][][] }
  | { kind: "rule" }

/* The parser turns tabs in a list into spaces, and splits a cell at a bar in its code. Control characters hide both. */
const [TAB, BAR] = ["\u0001", "\u0002"]
/** Any tab but those that start a line, or follow a list's marker. */
const TAB_IN_TEXT = /(?<=[^\t\n])(?<!(?:^|\s)(?:[-*+]|\d[.)]))\t+/g

/** The end of "data[0]" or of "src/**" and on. It is text to this parser, but OpenCode's would hide its marks. */
const INDEX_OR_GLOB = /((?<=\w)(?:\[[\w"'.:-]{0,40}\])+|\/?\*\*\/[\w*./-]{0,200}[\w*])/

const unhide = (text: string): string => text.replaceAll(TAB, "\t").replaceAll(BAR, "|")

/** Models also leave code at the margin under a fence that they have indented, which would end its list. */
function mendForParser(markdown: string): string {
  const lines = scanFences(withoutControls(markdown))
  const atMargin = new Set(
    lines.flatMap(({ text, role, fence }) =>
      role === "code" && text.trim() && !text.startsWith(fence.indent) ? fence : [],
    ),
  )
  const closed = new Set(lines.flatMap(({ role, fence }) => (role === "close" ? fence : [])))
  const mended = lines.map(({ text, role, fence }) => {
    if (role === "prose" && /^\s*\|/.test(text))
      return text.replace(/`[^`]+`/g, (code) => code.replace(/(?<!\\)\|/g, BAR))
    if (role !== "code" || !closed.has(fence)) return text
    const code = atMargin.has(fence) ? text : text.slice(fence.indent.length)
    return fence.indent + code.replaceAll("\t", TAB)
  })
  return mended.join("\n").replace(TAB_IN_TEXT, (tabs) => TAB.repeat(tabs.length))
}

function splitLines(kind: "text" | "literal", text: string): Span[] {
  return unhide(text)
    .split("\n")
    .flatMap((line, index): Span[] => [
      ...(index ? [{ kind: "break" as const }] : []),
      ...(line ? [{ kind, text: line }] : []),
    ])
}

/** Joins the texts that stand side by side, and gives a literal the rest of its word, as in "pkg/__init__.py". */
function joinSpans(spans: readonly Span[]): Span[] {
  const all: Span[] = []
  for (const span of spans) {
    const last = all.at(-1)
    if (last?.kind === "text" && span.kind === "literal") {
      const word = /[\w./\\-]{0,200}$/.exec(last.text.slice(-200))?.[0] ?? ""
      last.text = last.text.slice(0, last.text.length - word.length)
      if (!last.text) all.pop()
      span.text = word + span.text
    } else if (last?.kind === "literal" && span.kind === "text") {
      const word = /^[\w./\\-]*\w/.exec(span.text)?.[0] ?? ""
      last.text += word
      span.text = span.text.slice(word.length)
    }
    const before = all.at(-1)
    if ((span.kind === "text" || span.kind === "literal") && before?.kind === span.kind) before.text += span.text
    else if (span.kind !== "text" || span.text) all.push(span)
  }
  return all
}

function convertInlineTokens(tokens: readonly Token[] = [], keepsBackslashes = false): Span[] {
  // No extension is in use, so every token is one of marked's own.
  const spans = (tokens as MarkedToken[]).flatMap((token): Span[] => {
    switch (token.type) {
      case "strong":
      case "em":
      case "del": {
        const mark = token.raw.slice(0, token.type === "em" ? 1 : 2)
        return [{ kind: token.type, mark, spans: convertInlineTokens(token.tokens, keepsBackslashes) }]
      }
      case "codespan":
        return [{ kind: "code", text: unhide(token.text) }]
      case "br":
        return [{ kind: "break" }]
      case "html":
        return splitLines("literal", token.raw)
      case "link":
        return [{ kind: "url", text: unhide(token.raw) }]
      case "escape":
        return keepsBackslashes ? splitLines("literal", token.raw) : splitLines("text", token.text)
      default:
        return token.raw
          .split(INDEX_OR_GLOB)
          .flatMap((piece, index) => splitLines(index % 2 ? "literal" : "text", piece))
    }
  })
  return joinSpans(spans)
}

function convertListItem({ raw, tokens }: Tokens.ListItem): Item {
  const [first, ...rest] = convertBlockTokens(tokens)
  const box = tokens[0]?.type === "checkbox" ? splitLines("text", tokens[0].raw) : []
  const parts = first?.kind === "paragraph" ? [{ ...first, spans: [...box, ...first.spans] }] : [first ?? []].flat()
  return { marker: /\S+/.exec(raw)?.[0] ?? "-", parts: [...parts, ...rest] }
}

function convertBlockTokens(tokens: readonly Token[]): Part[] {
  return (tokens as MarkedToken[]).flatMap((token): Part[] => {
    switch (token.type) {
      case "heading":
        return [{ kind: "heading", level: token.depth, spans: convertInlineTokens(token.tokens) }]
      case "code":
        return [
          {
            kind: "code",
            language: /^[\w+#.-]*/.exec(token.lang ?? "")?.[0] ?? "",
            text: unhide(token.text),
          },
        ]
      case "list":
        return [{ kind: "list", isLoose: token.loose, items: token.items.map(convertListItem) }]
      case "blockquote":
        return [{ kind: "quote", parts: convertBlockTokens(token.tokens) }]
      case "table": {
        const cells = (row: Tokens.TableCell[]): Span[][] => row.map((cell) => convertInlineTokens(cell.tokens))
        return [{ kind: "table", align: token.align, head: cells(token.header), rows: token.rows.map(cells) }]
      }
      case "hr":
        return [{ kind: "rule" }]
      case "paragraph":
      case "text":
        return [{ kind: "paragraph", spans: convertInlineTokens(token.tokens) }]
      default:
        return []
    }
  })
}

/** A text that is too tangled to parse is one block of code, so that none of it is lost. */
export function parse(markdown: string): Part[] {
  const tokens = literalTokens(mendForParser(markdown))
  return tokens ? convertBlockTokens(tokens) : [{ kind: "code", language: "", text: withoutControls(markdown) }]
}

/** One line of our own, which may hold a model's words or a path. A backslash there escapes nothing. */
export function parseLine(text: string): Span[] {
  const line = oneLine(text)
  const tokens = literalTokens(line, true)
  return tokens ? convertInlineTokens(tokens, true) : [{ kind: "code", text: line }]
}

export function plainText(spans: readonly Span[]): string {
  return spans
    .map((span) => (span.kind === "break" ? "\n" : "spans" in span ? plainText(span.spans) : span.text))
    .join("")
}

/** Every run of spans in these parts, in the order of reading. */
export function listSpanRuns(parts: readonly Part[]): Span[][] {
  return parts.flatMap((part) => {
    if (part.kind === "list") return part.items.flatMap((item) => listSpanRuns(item.parts))
    if (part.kind === "table") return [...part.head, ...part.rows.flat()]
    return part.kind === "quote" ? listSpanRuns(part.parts) : "spans" in part ? [part.spans] : []
  })
}
