import { nearest } from "../base/nearest.ts"
import { Refusal, unknownChoice } from "../base/refusal.ts"

/* The one grammar of chat and shell: flags first, then the text, taken as typed. */

export interface Flag {
  /** The argument that it sets. */
  field: string
  /** "each" may be repeated; "commas" also splits its value. */
  kind: "text" | "number" | "switch" | "each" | "commas"
}

type Flags = Record<string, Flag>
type Input = Record<string, unknown>

export interface Syntax {
  flags: Flags
  /** The argument that takes the free text. */
  text?: string
  /** The argument that takes one word, such as a run's name. Flags may stand on either side of it. */
  word?: string
  /** Words of this form that follow that one belong to it, and not to the text. */
  moreWords?: RegExp | undefined
}

interface Token {
  value: string
  /** Everything from this token on, as it was given: a line, or a shell's arguments. */
  rest(): string | readonly string[]
}

/** A word, or a quoted value, which may follow `--flag=`. An apostrophe within a word is no quote. */
const TOKEN = /(--[\w-]+=)?(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|“([^”]*)”)(?=\s|$)|\S+/gs

function* tokenize(source: string | readonly string[]): Generator<Token, undefined> {
  if (typeof source !== "string") {
    for (const [index, value] of source.entries()) yield { value, rest: () => source.slice(index) }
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

const expandHelpFlag = (word: string): string => (word === "-h" || word === "-?" ? "--help" : word)
const looksLikeFlag = (word = ""): boolean => FLAG.test(word) || MISTYPED_FLAG.test(word)
const withoutValue = (word: string): string => word.replace(/=.*/s, "")
const listFlags = (flags: Flags): string[] => Object.keys(flags).map((name) => `--${name}`)

function findFlag(word: string, flags: Flags): Flag | undefined {
  const name = FLAG.exec(word)?.[1] ?? ""
  return Object.hasOwn(flags, name) ? flags[name] : undefined
}

/** The value of a flag's argument after this use of the flag. A list grows from its `earlier` value. */
function parseFlagValue(name: string, { kind }: Flag, value: string | undefined, earlier: unknown): unknown {
  if (kind === "switch") {
    if (value !== undefined) throw new Refusal(`--${name} takes no value.`)
    return true
  }
  if (value === undefined) throw new Refusal(`--${name} needs a value.`)
  if (kind === "text") return value
  if (kind === "number") {
    if (!value.trim() || Number.isNaN(Number(value))) throw new Refusal(`--${name} needs a number, not "${value}".`)
    return Number(value)
  }
  const values = kind === "commas" ? value.split(",").flatMap((part) => part.trim() || []) : [value]
  return [earlier ?? [], values].flat()
}

/** A slip in a flag at the end of the line must not be paid for as part of the text. */
function refuseMistypedLastFlag(words: readonly string[], flags: Flags): void {
  const known = listFlags(flags)
  const isKnown = (word: string): boolean => known.includes(withoutValue(word))
  const mended = words.map((word) => {
    const meant = looksLikeFlag(word) && nearest(withoutValue(word), known)
    return meant ? meant + word.slice(withoutValue(word).length) : word
  })
  const slip = words.findIndex((word, index) => word !== mended[index])
  if (slip < 1 || !parseTrailingFlags(mended, flags, mended.findIndex(isKnown))) return
  throw new Refusal(
    `Unknown flag "${words[slip]}". Did you mean "${mended[slip]}"? If it belongs to the text, put the text in quotes.`,
  )
}

/** Null unless the words from `from` on are nothing but known flags and their values. */
function parseTrailingFlags(words: readonly string[], flags: Flags, from: number): Input | null {
  try {
    return from > 0 ? parseCall(words.slice(from), { flags }) : null
  } catch {
    return null
  }
}

/** In a shell people also put flags last. Words count as flags there only if nothing but known flags is left. */
function splitOffTrailingFlags(words: readonly string[], flags: Flags): [text: string, flags: Input] {
  // After a text in quotes, what follows can only have been meant as flags.
  if (words[0]?.includes(" ") && looksLikeFlag(words[1])) return [words[0], parseCall(words.slice(1), { flags })]
  const from = words.findIndex((word) => findFlag(expandHelpFlag(word), flags))
  // A mistyped flag may also stand before one that is right.
  refuseMistypedLastFlag(words, flags)
  const trailing = parseTrailingFlags(words, flags, from)
  return trailing ? [words.slice(0, from).join(" "), trailing] : [words.join(" "), {}]
}

/** Turns a chat line, or a shell's arguments, into a command's input. */
export function parseCall(source: string | readonly string[], syntax: Syntax): Input {
  const input: Input = {}
  const tokens = tokenize(source)
  for (const token of tokens) {
    const word = expandHelpFlag(token.value)
    if (looksLikeFlag(word)) {
      const [, name = "", attached] = FLAG.exec(word) ?? []
      const flag = findFlag(word, syntax.flags)
      if (!flag) {
        const { message } = unknownChoice("flag", withoutValue(word), listFlags(syntax.flags))
        throw new Refusal(syntax.text ? `${message} If the text begins so, put -- before it.` : message)
      }
      const takesNext = attached === undefined && flag.kind !== "switch"
      let value = takesNext ? tokens.next().value?.value : attached
      if (takesNext && findFlag(value ?? "", syntax.flags)) value = undefined
      // People type a space after a comma.
      while (flag.kind === "commas" && value?.endsWith(",")) value += tokens.next().value?.value ?? " "
      input[flag.field] = parseFlagValue(name, flag, value, input[flag.field])
    } else if (syntax.word && !(syntax.word in input)) input[syntax.word] = token.value
    else if (syntax.word && syntax.moreWords?.test(token.value)) input[syntax.word] += ` ${token.value}`
    else if (syntax.text) {
      const isAfterDashes = token.value === "--"
      const rest = (isAfterDashes ? tokens.next().value : token)?.rest() ?? ""
      if (typeof rest === "string") return { ...input, [syntax.text]: rest }
      const [text, flags] = isAfterDashes ? [rest.join(" "), {}] : splitOffTrailingFlags(rest, syntax.flags)
      return { ...input, ...flags, [syntax.text]: text }
    } else throw new Refusal(`Unexpected "${token.value}". Put a value that has spaces in quotes.`)
  }
  return input
}
