import { Lexer, type Token, Tokenizer, type Tokens } from "marked"

/* The marked parser, set up for text that nobody vouches for. */

const WORK_PER_CHARACTER = 40
const FREE_WORK = 500_000
const DEEPEST = 30
const LONGEST_PARAGRAPH = 20_000
const MARKS = /[*_~[<\n]| {20}/g

class TooTangled extends Error {}

/** The parser's time grows with the square of a paragraph's marks, and with its nesting. This one gives up in time. */
class BoundedLexer extends Lexer {
  #left = 0
  #depth = 0

  lexWithinBudget(source: string, isInline: boolean): Token[] | null {
    this.#left = FREE_WORK + WORK_PER_CHARACTER * source.length
    try {
      return isInline ? this.inlineTokens(source) : this.lex(source)
    } catch (error) {
      if (error instanceof TooTangled) return null
      throw error
    }
  }

  #within<T>(work: number, step: () => T): T {
    this.#left -= work
    if (this.#left < 0 || ++this.#depth > DEEPEST) throw new TooTangled()
    const result = step()
    this.#depth--
    return result
  }

  override blockTokens<T extends Token[]>(source: string, tokens?: T, isClipped?: boolean): T {
    return this.#within(source.length, () => super.blockTokens(source, tokens, isClipped) as T)
  }

  override inlineTokens(source: string, tokens?: Token[]): Token[] {
    const marks = source.match(MARKS)?.length ?? 0
    return this.#within(source.length + marks ** 2, () => super.inlineTokens(source, tokens))
  }
}

/** A token for what markdown would act on, and we show as it was written. */
const literal = (raw: string): Tokens.Tag => ({
  type: "html",
  raw,
  text: raw,
  block: false,
  inLink: false,
  inRawBlock: false,
})

/** A tag, or the start of one that would open a block of HTML, or the label of a link's definition. */
const OPEN_TAG_OR_LABEL = /^<[/!?][^\s<>]*>?|^\[[^[\]\n]{1,200}\]:/
/** "__init__", or "_a_" in "_a_.py". */
const LIKE_A_NAME = /^__\w+__$/
const countCells = (row: string): number =>
  row
    .trim()
    .replace(/^\||\|$/g, "")
    .split(/(?<!\\)\|/).length

/** Tags, links and images stay text, and so do the stars and underscores of a path, a glob or a product. */
class LiteralTokenizer extends Tokenizer {
  override html(): undefined {}
  override def(): undefined {}
  override reflink(): undefined {}

  /** Only one line is taken for an underlined heading. The parser would look through the whole paragraph, at every line. */
  override lheading(source: string): Tokens.Heading | undefined {
    const twoLines = /^.*\n {0,3}[=-]+ *(?:\n|$)/.exec(source)?.[0]
    return twoLines ? super.lheading(twoLines) : undefined
  }

  /** The parser's pattern gives up on a very long paragraph, and would be tried again at every line. */
  override paragraph(source: string): Tokens.Paragraph | undefined {
    const end = source.indexOf("\n", LONGEST_PARAGRAPH)
    return super.paragraph(end < 0 ? source : source.slice(0, end))
  }

  override tag(source: string): Tokens.Tag | undefined {
    const raw = this.rules.inline.tag.exec(source)?.[0] ?? super.autolink(source)?.raw ?? super.link(source)?.raw
    const found = raw ?? OPEN_TAG_OR_LABEL.exec(source)?.[0]
    return found ? literal(found) : undefined
  }

  override emStrong(source: string, masked: string, before = ""): Tokens.Em | Tokens.Strong | undefined {
    const token = super.emStrong(source, masked, before)
    if (!token) return undefined
    const after = source.slice(token.raw.length, token.raw.length + 2)
    const isInWord = /[\w/\\]/.test(before) && !/\s/.test(token.raw)
    const isName = LIKE_A_NAME.test(token.raw) || (token.raw.startsWith("_") && /^[./]\w/.test(after))
    const isGlob = /^\*+(?:\/|\.\w)/.test(token.raw) || /[/\\]/.test(before)
    // Only the opening mark of a glob is taken, so that what follows is still read as markdown.
    if (isGlob && token.raw.startsWith("*"))
      return Object.assign(token, literal(/^\S*[*\w]/.exec(token.raw)?.[0] ?? "*"))
    return isInWord || isName || isGlob ? Object.assign(token, literal(token.raw)) : token
  }

  /** One tilde means "about". */
  override del(source: string, masked: string, before = ""): Tokens.Del | undefined {
    const token = super.del(source, masked, before)
    return token && !token.raw.startsWith("~~") ? Object.assign(token, literal(token.raw)) : token
  }

  /** Markdown would take the next line of prose for a row, and drop the cells that a row has too many. */
  override table(source: string): Tokens.Table | undefined {
    const lines = super.table(source)?.raw.split("\n") ?? []
    const width = countCells(lines[0] ?? "")
    const end = lines.findIndex((row) => !row.includes("|") || countCells(row) > width)
    return lines.length ? super.table(lines.slice(0, end < 0 ? undefined : end).join("\n")) : undefined
  }
}

/** Null for a text that is too tangled to parse. */
export function literalTokens(source: string, isInline = false): Token[] | null {
  const lexer = new BoundedLexer({ gfm: true, breaks: true, tokenizer: new LiteralTokenizer() })
  return lexer.lexWithinBudget(source, isInline)
}

function acts(token: Token): boolean {
  if (token.type === "link") return token.raw !== token.text
  if (token.type === "html" || token.type === "image" || token.type === "def") return true
  const cells: Tokens.TableCell[] = token.type === "table" ? [token.header, token.rows].flat(2) : []
  const inner: Token[] = token.type === "list" ? token.items : "tokens" in token ? (token.tokens ?? []) : []
  return [...inner, ...cells.flatMap(({ tokens }) => tokens)].some(acts)
}

/**
 * Whether an ordinary renderer, such as OpenCode's, finds no tag, image or disguised link in it,
 * and still reads the paragraph after it as a paragraph.
 */
export function isInert(markdown: string): boolean {
  if (!/[<[]|```|~~~/.test(markdown)) return true
  const tokens = new BoundedLexer({ gfm: true }).lexWithinBudget(`${markdown}\n\nend`, false)
  return tokens !== null && tokens.at(-1)?.raw === "end" && !tokens.some(acts)
}
