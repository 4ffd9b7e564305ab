import { classifyName, looksLikePassword, looksRandom } from "./looks.ts"

/* The secret-looking literals in the statement that follows a name, whatever syntax stands between the two. */

export interface Literal {
  start: number
  value: string
  /** A machine drew it. Otherwise it is only a strong password. */
  isDrawn: boolean
}

const STATEMENT_CHARS = 300
/** In quotes, or as the text of an XML element. Providers of mail hand out passwords in groups of four letters. */
const LITERAL = /(?:["'`>]|CDATA\[)((?:[a-z]{4} ){3}[a-z]{4}|[^\s"'`<>\\\]]{10,300})(?=\\?["'`<]|\]\]>)/dg
/** The name that a literal has of its own, such as the `client_id` in the arguments of `auth(…)`. */
const OWN_NAME = /([\w-]{1,40})["']?[ \t]*(?::|=>?)[ \t]*["'`]$/
/** A line that gives the value for the name in the line before, as in XML. */
const VALUE_LINE = /^\s*(?:<(?:value|string)>|(?:\w+:)?value\s*=)/

function parseLiteral(text: string, match: RegExpExecArray): Literal[] {
  const [start = 0] = match.indices?.[1] ?? []
  const value = match[1] ?? ""
  const isToken = /^[\w+/=.-]+$/.test(value)
  const isDrawn = isToken && /\d/.test(value) && looksRandom(value, 20)
  const isStrong = value.includes(" ")
    ? looksRandom(value.replaceAll(" ", ""), 16)
    : /^(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[\w!@#$%^&*?+-]+$/.test(value) &&
      looksRandom(value, 10) &&
      looksLikePassword(value)
  if (!isDrawn && !isStrong) return []
  const [, ownName = ""] = OWN_NAME.exec(text.slice(Math.max(0, start - 50), start)) ?? []
  return classifyName(ownName) === "public" ? [] : [{ start, value, isDrawn }]
}

/** A statement ends with its line, unless a bracket is open or the next line holds its value. */
function reaches(between: string): boolean {
  let depth = 0
  for (const { 0: mark, index } of between.matchAll(/[([{}\])\n]/g)) {
    if (mark !== "\n") depth = Math.max(0, depth + ("([{".includes(mark) ? 1 : -1))
    else if (depth === 0 && !VALUE_LINE.test(between.slice(index + 1))) return false
  }
  // After a function's arguments, a brace opens its body.
  return !/\)[^\n(="']*\{\r?\n/.test(between)
}

export class Statements {
  #literals: Literal[] | undefined
  #next = 0

  constructor(private readonly text: string) {}

  /** Ask for the positions in their order. */
  literalsAfter(position: number): Literal[] {
    const { text } = this
    this.#literals ??= [...text.matchAll(LITERAL)].flatMap((match) => parseLiteral(text, match))
    while ((this.#literals[this.#next]?.start ?? position) < position) this.#next++
    return this.#literals
      .slice(this.#next, this.#next + 10)
      .filter(({ start }) => start - position < STATEMENT_CHARS && reaches(text.slice(position, start)))
  }
}
