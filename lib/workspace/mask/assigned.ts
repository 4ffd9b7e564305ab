import { classifyName, looksLikePassword, looksRandom, type NameKind } from "./looks.ts"
import { type Span, spanOfGroup } from "./span.ts"
import { type Literal, Statements } from "./statements.ts"

/* Finds a secret by the name that it is given, in any common language or format of settings. */

const NAME_HINT = /key|token|secret|pass|pwd?|cred|auth|salt|pepper|bearer|cookie|_pat\b|psk|login|jwt|identified/gi
const LOGIN_WORD = /auth|login|jwt/i
const NAME_END = /[\w-]{0,60}/y
/** A value without quotes is judged by its start, or a text of nothing but names would take too long. */
const JUDGED_CHARS = 120
const REST_OF_TOKEN = /[^\s"'`<>\\&;,]*/y
const NAME_START = /[\w./-]{0,60}$/

/** After the name: its closing quote or bracket, or C's `[]`. */
const CLOSE = String.raw`(?:\\?["'\`])?(?:\]|\)|\[\d*\])?`
/** `: string`, `: &'static str`, or Go's bare type. */
const TYPE = String.raw`(?:[ \t]*:[ \t]*[&\w][\w&.<>\[\]?'| ]{0,30}?|[ \t]+[\w.*\[\]]{1,20})(?=[ \t]*=)`
/** Assignments and comparisons, defaults, a call's arguments, an XML element's text, and a `value` beside a `name`. */
const OPERATOR = String.raw`[ \t]*(?:(?:\|\||\?\?|[:?!=+])?==?>?|:(?!:)-?|<-|\|\||\?\?|\?:|or |,(?![ \t]*\r?\n)|\(|>)|,?\s+["']?value["']?[ \t]*[:=]`
/** The value may stand on the next line, in a YAML block, or inside calls such as `String::from(`. */
const OPENING = String.raw`[ \t]*(?:[|>][-+]?|\\)?(?:(?:new |&)?[\w.:\[\]]{0,30}[(\[{]){0,2}(?:\r?\n\s{0,80})?(?:- )?`
const QUOTED = String.raw`(?:[a-zA-Z@]{1,2}#?)?\\?("""|["'\`])(?:Bearer |Basic |[Tt]oken )?(?<quoted>(?:(?!\\?\1)\S){8,4096})\\?\1`
const BARE = String.raw`(?:Bearer |Basic |[Tt]oken )?(?<bare>[^\s"'\`<>\\]{8,${JUDGED_CHARS}})`

const ASSIGNED = new RegExp(`${CLOSE}(?:${TYPE})?(?:${OPERATOR})${OPENING}(?:${QUOTED}|${BARE})`, "dy")
/** `#define KEY "…"`, `ENV KEY …`, `--token …`, or a sentence. */
const AFTER_SPACE = new RegExp(`[ \\t]+(?:is |BY |by )?(?:${QUOTED}|${BARE})`, "dy")

/** A long literal goes on in the next string, after `+`, `.`, a backslash or nothing, or in a YAML block's next line. */
const CONTINUED =
  /(?:["'`][ \t]*[+.\\]?\s{0,80}[+.]?[ \t]*["'`](?=[\w+/=.-]{8,4096}["'`])|(?<=[A-Za-z\d+/]{40})\r?\n[ \t]*(?=[A-Za-z\d+/]{3,4096}=*\r?$))([\w+/=.-]+)/dmy

const ASSIGNED_KIND = "assigned to a secret's name"
const SHORTEST = { secret: 12, weak: 20 }

function isSecretFor(kind: NameKind, value: string): boolean {
  if (kind === "password") return looksLikePassword(value)
  return kind === "secret"
    ? looksRandom(value, SHORTEST.secret)
    : kind === "weak" && /^[\w+/=.-]+$/.test(value) && looksRandom(value, SHORTEST.weak)
}

/** A value without quotes ends where its URL, its connection string or its sentence goes on. In code it is an expression. */
function trimBare(value: string, before: string, isSetting: boolean): string {
  const [own = ""] = value.split(/[?&]$/.test(before) ? /[&#;]/ : isSetting ? /;(?=\w+=|$)/ : /[;,]/)
  const token = isSetting ? own.replace(/,$/, "") : own.replace(/[.:)\]}]+$/, "")
  const isExpression = /^[$@*&!]?[A-Za-z_][\w.]*(?:[([]|->|::|$)/.test(token) && /[.([]|->|::|^[$@*&!]/.test(token)
  return isExpression && !looksRandom(token.replace(/[([].*/, ""), 20) && !(isSetting && looksRandom(token, 20))
    ? ""
    : token
}

function spanAt(text: string, pattern: RegExp, nameStart: number, nameEnd: number, kind: NameKind): Span | undefined {
  pattern.lastIndex = nameEnd
  const match = pattern.exec(text)
  const { quoted, bare = "" } = match?.groups ?? {}
  const [start] = match?.indices?.groups?.quoted ?? match?.indices?.groups?.bare ?? []
  if (!match || start === undefined) return undefined
  const between = text.slice(nameEnd, start)
  const isSetting = /^(?:=|:? +)$/.test(between)
  // Without quotes, what follows a comma, a bracket or an arrow is code.
  if (!quoted && /[,([{]|=>/.test(between)) return undefined
  const id = quoted ?? trimBare(bare, text.slice(Math.max(0, nameStart - 1), nameStart), isSetting)
  const isSecret = pattern === AFTER_SPACE ? kind !== "weak" && looksRandom(id, 16) : isSecretFor(kind, id)
  if (!isSecret) return undefined
  REST_OF_TOKEN.lastIndex = start + id.length
  const whole = id + (!quoted && id.length === JUDGED_CHARS ? (REST_OF_TOKEN.exec(text)?.[0] ?? "") : "")
  const certainty = kind === "weak" ? "possible" : "likely"
  return { start, end: start + whole.length, id: whole, kind: ASSIGNED_KIND, certainty }
}

function withContinuations(text: string, first: Span): Span[] {
  const spans = [first]
  CONTINUED.lastIndex = first.end
  for (let match = CONTINUED.exec(text); match; match = CONTINUED.exec(text))
    spans.push({ ...spanOfGroup(match, first.kind, first.certainty), id: first.id })
  return spans
}

/** The name is further away than in a plain assignment, so the value has to look more like a secret. */
function asSecretOf(kind: NameKind, { start, value, isDrawn }: Literal): Span[] {
  if (!isDrawn && kind !== "password") return []
  const certainty = kind === "weak" ? "possible" : "likely"
  return [{ start, end: start + value.length, id: value, kind: ASSIGNED_KIND, certainty }]
}

export function findAssignedSecrets(text: string): Span[] {
  const spans: Span[] = []
  const statements = new Statements(text)
  let from = 0
  for (const { index, 0: hint } of text.matchAll(NAME_HINT)) {
    if (index < from) continue
    NAME_END.lastIndex = index + hint.length
    const nameEnd = index + hint.length + (NAME_END.exec(text)?.[0].length ?? 0)
    from = nameEnd
    // Most names are given no literal at all, and that is the quickest to see.
    const patterns = [ASSIGNED, AFTER_SPACE].filter((pattern) =>
      Object.assign(pattern, { lastIndex: nameEnd }).test(text),
    )
    const literals = statements.literalsAfter(nameEnd)
    if (patterns.length + literals.length === 0) continue
    const nameStart = index - (NAME_START.exec(text.slice(Math.max(0, index - 60), index))?.[0].length ?? 0)
    const kind = classifyName(text.slice(nameStart, nameEnd))
    const isInArn = /:\d{12}:$/.test(text.slice(Math.max(0, nameStart - 14), nameStart))
    if (kind === "public" || kind === "other" || isInArn) continue
    const span = patterns.map((pattern) => spanAt(text, pattern, nameStart, nameEnd, kind)).find(Boolean)
    if (span) spans.push(...withContinuations(text, span))
    // Words such as "key" stand in too many statements to say anything of a literal further on.
    if (kind !== "weak" || LOGIN_WORD.test(hint))
      spans.push(...literals.flatMap((literal) => asSecretOf(kind, literal)))
    from = span?.end ?? from
  }
  return spans
}
