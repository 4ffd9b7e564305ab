import { findAssignedSecrets } from "./assigned.ts"
import { findEncoded } from "./encoded.ts"
import { findByFormat } from "./formats.ts"
import type { KnownSecret } from "./known.ts"
import { findPrivateKeys } from "./private-keys.ts"
import type { Span } from "./span.ts"

export const MASKED = "[redacted]"
const SHORTEST_SECRET = 7
/** Each costs a search of the whole text. */
const MOST_REPEATED = 200
const MOST_CERTAIN_FIRST: Span["certainty"][] = ["certain", "likely", "possible"]

/** A file's lines, masked with the whole file in view, so that no cut can part a secret from its name. */
export interface MaskedFile {
  spans: Span[]
  /** Counted from 0. Only the credentials of the lines that are asked for count as masked. */
  line(index: number): string
  /** The index of the line in which a span begins. */
  lineOf(span: Span): number
}

function findKnown(text: string, { value, certainty }: KnownSecret): Span[] {
  const spans: Span[] = []
  for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length)) {
    const end = start + value.length
    // A value that could be a word is no secret inside a longer word.
    if (certainty !== "certain" && /\w/.test(text.charAt(start - 1) + text.charAt(end))) continue
    spans.push({ start, end, id: value, kind: "a secret of this machine", certainty })
  }
  return spans
}

/** A value that one line shows to be secret is so in the others too, where nothing else may say so. */
function findRepeats(text: string, spans: readonly Span[]): Span[] {
  const likely = new Map(spans.flatMap((span) => (span.certainty === "likely" ? [[span.id, span]] : [])))
  return [...likely.values().take(MOST_REPEATED)].flatMap((span) =>
    findKnown(text, { value: span.id, certainty: "likely" }).map(({ start, end }) => ({ ...span, start, end })),
  )
}

function joinOverlapping(spans: Span[]): Span[] {
  const joined: Span[] = []
  const rank = ({ certainty }: Span): number => MOST_CERTAIN_FIRST.indexOf(certainty)
  for (const span of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
    const last = joined.at(-1)
    if (!last || span.start >= last.end) joined.push(span)
    else
      Object.assign(last, rank(span) < rank(last) ? span : {}, { start: last.start, end: Math.max(last.end, span.end) })
  }
  return joined
}

/** The one mask that every text passes before it is sent or logged. */
export class Mask {
  readonly #masked = new Set<string>()
  readonly #maskedTexts = new Set<string>()
  /** Its own long results. A file or an argument comes back in every prompt, and is searched once. */
  readonly #clean = new Set<string>()

  constructor(private known: readonly KnownSecret[]) {}

  /** From now on, what it has masked is secret anywhere. Code that runs, or an edit, parts a value from its name. */
  rememberMasked(): void {
    const fresh = [...this.#maskedTexts].filter(
      (text) => text.length >= SHORTEST_SECRET && !this.known.some(({ value }) => value === text),
    )
    if (fresh.length === 0) return
    this.known = [
      ...this.known,
      ...fresh.slice(-MOST_REPEATED).map((value) => ({ value, certainty: "likely" as const })),
    ]
    this.#clean.clear()
  }

  /** How many different credentials it has masked. */
  get count(): number {
    return this.#masked.size
  }

  hasMasked(value: string): boolean {
    return [...this.#maskedTexts].some((text) => text.includes(value))
  }

  /** Where the credentials in a text are: in order, and with no overlap. `more` are secret in this text alone. */
  find(text: string, more: readonly KnownSecret[] = []): Span[] {
    if (text.length < SHORTEST_SECRET || this.#clean.has(text)) return []
    const named = [...findByFormat(text), ...findAssignedSecrets(text)]
    return joinOverlapping([
      ...named,
      ...findPrivateKeys(text),
      ...findEncoded(text),
      ...[...this.known, ...more].flatMap((secret) => findKnown(text, secret)),
      ...findRepeats(text, named),
    ])
  }

  /** A stretch of the text without its credentials. Every line keeps its number. */
  #hide(text: string, spans: readonly Span[], from: number, to: number): string {
    let masked = ""
    let at = from
    for (const { start, end, id } of spans) {
      if (end <= from || start >= to) continue
      const secret = text.slice(Math.max(start, from), Math.min(end, to))
      masked += text.slice(at, Math.max(start, from)) + secret.replace(/[^\n]+/g, MASKED)
      at = Math.min(end, to)
      this.#masked.add(id)
      this.#maskedTexts.add(secret)
    }
    return masked + text.slice(at, to)
  }

  apply(text: string): string {
    const masked = this.#hide(text, this.find(text), 0, text.length)
    if (masked.length > 200) this.#clean.add(masked)
    return masked
  }

  applyToFile(text: string): MaskedFile {
    const spans = this.find(text)
    const starts = [0]
    for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", end + 1)) starts.push(end + 1)
    return {
      spans,
      line: (index) =>
        this.#hide(text, spans, starts[index] ?? text.length, (starts[index + 1] ?? text.length + 1) - 1),
      lineOf: ({ start }) => starts.findLastIndex((at) => at <= start),
    }
  }

  /** Masks every string in a JSON value. */
  applyToAll<Value>(value: Value): Value {
    return JSON.parse(JSON.stringify(value), (_, inner: unknown) =>
      typeof inner === "string" ? this.apply(inner).toWellFormed() : inner,
    )
  }

  /** A provider's error may echo part of a token that the host never showed to plugins. */
  applyToError(message: string): string {
    return this.apply(message).replace(
      /\bBearer\s+\S{8,}|\b(?:sk|pk|gh[pousr]|xai|gsk)[-_][\w*-]{8,}|\b(?:AIza|eyJ)[\w.-]{16,}/g,
      MASKED,
    )
  }
}
