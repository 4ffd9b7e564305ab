import { nearest } from "../base/nearest.ts"
import { Refusal, unknownChoice } from "../base/refusal.ts"

/* The one grammar of chat and shell: flags first, then the text, taken as typed. */

export interface Flag {
  /** The action's argument, where it is not named like the flag. */
  field?: string
  /** "each" may be repeated; "commas" also splits its value. */
  kind: "text" | "number" | "switch" | "each" | "commas"
}

export interface Syntax {
  flags: Record<string, Flag>
  /** The argument that takes the free text. */
  text?: string
  /** The argument that takes one word, such as a run's name. Flags may stand on either side of it. */
  word?: string
  /** Words of this form that follow that one belong to it, and not to the text. */
  moreWords?: RegExp | undefined
}

interface Token {
  value: string
  /** Everything from this token on, as it was typed. */
  rest(): string
}

/** A word, or a quoted value, which may follow `--flag=`. An apostrophe within a word is no quote. */
const TOKEN = /(--[\w-]+=)?(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|“([^”]*)”)(?=\s|$)|\S+/gs

function* tokensOf(source: string | readonly string[]): Generator<Token, undefined> {
  if (typeof source !== "string") {
    for (const [index, value] of source.entries()) yield { value, rest: () => source.slice(index).join(" ") }
    return
  }
  for (const match of source.matchAll(TOKEN)) {
    const [word, flag = "", double, single, curly] = match
    const quoted = double?.replaceAll('\\"', '"') ?? single ?? curly
    yield { value: quoted === undefined ? word : flag + quoted, rest: () => source.slice(match.index).trim() }
  }
}

const FLAG = /^--([a-z][\w-]*)(?:=(.*))?$/is
/** "-v", "-?", or "—rounds" after an editor has made a dash of the hyphens. No text begins so by chance. */
const MISTYPED_FLAG = /^(?:-[a-z?][a-z-]*|[—–]-?[a-z][a-z-]*)(?:=.*)?$/is

const spelledOut = (word: string): string => (word === "-h" || word === "-?" ? "--help" : word)
const looksLikeFlag = (word = ""): boolean => FLAG.test(word) || MISTYPED_FLAG.test(word)

function setFlag(
  input: Record<string, unknown>,
  name: string,
  { field = name, kind }: Flag,
  value: string | undefined,
): void {
  if (kind === "switch") {
    if (value !== undefined) throw new Refusal(`--${name} takes no value.`)
    input[field] = true
    return
  }
  if (value === undefined) throw new Refusal(`--${name} needs a value.`)
  if (kind === "text") input[field] = value
  else if (kind === "number") {
    if (!value.trim() || Number.isNaN(Number(value))) throw new Refusal(`--${name} needs a number, not "${value}".`)
    input[field] = Number(value)
  } else {
    const values =
      kind === "commas"
        ? value
            .split(",")
            .map((part) => part.trim())
            .filter(Boolean)
        : [value]
    input[field] = [input[field] ?? [], values].flat()
  }
}

/** A slip in a flag at the end of the line must not be paid for as part of the text. */
function refuseMistypedLastFlag(words: readonly string[], flags: Syntax["flags"]): void {
  const known = Object.keys(flags).map((name) => `--${name}`)
  const nameIn = (word: string): string => word.replace(/=.*/s, "")
  const isKnown = (word: string): boolean => known.includes(nameIn(word))
  const mended = words.map((word) => {
    const meant = looksLikeFlag(word) && nearest(nameIn(word), known)
    return meant ? meant + word.slice(nameIn(word).length) : word
  })
  const slip = words.findIndex((word, index) => word !== mended[index])
  if (slip < 1 || !trailingFlags(mended, flags, mended.findIndex(isKnown))) return
  throw new Refusal(
    `Unknown flag "${words[slip]}". Did you mean "${mended[slip]}"? If it belongs to the text, put the text in quotes.`,
  )
}

/** Null unless the words from `from` on are nothing but known flags and their values. */
function trailingFlags(words: readonly string[], flags: Syntax["flags"], from: number): Record<string, unknown> | null {
  try {
    return from > 0 ? parseCall(words.slice(from), { flags }) : null
  } catch {
    return null
  }
}

/** In a shell people also put flags last. Words count as flags there only if nothing but known flags is left. */
function withTrailingFlags(
  words: readonly string[],
  { flags }: Syntax,
): [text: string, flags: Record<string, unknown>] {
  // After a text in quotes, what follows can only have been meant as flags.
  if (words[0]?.includes(" ") && looksLikeFlag(words[1])) return [words[0], parseCall(words.slice(1), { flags })]
  const from = words.findIndex((word) => Object.hasOwn(flags, FLAG.exec(spelledOut(word))?.[1] ?? ""))
  // A mistyped flag may also stand before one that is right.
  refuseMistypedLastFlag(words, flags)
  const trailing = trailingFlags(words, flags, from)
  if (trailing) return [words.slice(0, from).join(" "), trailing]
  return [words.join(" "), {}]
}

/** Turns a chat line, or a shell's arguments, into an action's input. */
export function parseCall(source: string | readonly string[], syntax: Syntax): Record<string, unknown> {
  const input: Record<string, unknown> = {}
  const flagOf = (token = ""): Flag | undefined => {
    const name = FLAG.exec(token)?.[1] ?? ""
    return Object.hasOwn(syntax.flags, name) ? syntax.flags[name] : undefined
  }
  const tokens = tokensOf(source)
  for (let position = 0, token = tokens.next().value; token; position++, token = tokens.next().value) {
    const word = spelledOut(token.value)
    if (looksLikeFlag(word)) {
      const [, name = "", attached] = FLAG.exec(word) ?? []
      const flag = flagOf(word)
      if (!flag) {
        const known = Object.keys(syntax.flags).map((each) => `--${each}`)
        const { message } = unknownChoice("flag", word.replace(/=.*/s, ""), known)
        throw new Refusal(syntax.text ? `${message} If the text begins so, put -- before it.` : message)
      }
      const takesNext = attached === undefined && flag.kind !== "switch"
      let value = takesNext ? tokens.next().value?.value : attached
      if (takesNext) position++
      if (takesNext && flagOf(value)) value = undefined
      // People type a space after a comma.
      for (; flag.kind === "commas" && value?.endsWith(","); position++) value += tokens.next().value?.value ?? " "
      setFlag(input, name, flag, value)
    } else if (syntax.word && !(syntax.word in input)) input[syntax.word] = token.value
    else if (syntax.word && syntax.moreWords?.test(token.value)) input[syntax.word] += ` ${token.value}`
    else if (syntax.text) {
      if (token.value === "--") return { ...input, [syntax.text]: tokens.next().value?.rest() ?? "" }
      const [words, flags] =
        typeof source === "string" ? [token.rest(), {}] : withTrailingFlags(source.slice(position), syntax)
      return { ...input, ...flags, [syntax.text]: words }
    } else throw new Refusal(`Unexpected "${token.value}". Put a value that has spaces in quotes.`)
  }
  return input
}
