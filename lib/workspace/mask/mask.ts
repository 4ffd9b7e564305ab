import { credentialSpans, privateKeySpans, type Span } from "./credentials.ts"

const MASKED = "[redacted]"
const SHORTEST_SECRET = 7

/** Placeholders such as "ollama" or "not-needed" are also ordinary words, and must survive in a reply. */
function isUnlikeAWord(value: string): boolean {
  return (
    value.length >= 12 || (value.length >= SHORTEST_SECRET && /[^\p{L} _-]/u.test(value) && !/^\d{0,7}$/.test(value))
  )
}

/** The one mask that every text passes before it is sent or logged. */
export class Mask {
  readonly #known: Map<string, Pick<Span, "id" | "kind">>
  readonly #masked = new Set<string>()
  /** Its own long results. A file or an argument comes back in every prompt, and is searched once. */
  readonly #clean = new Set<string>()

  /** `values` are secret wherever they stand, whatever their form. */
  constructor(values: readonly string[]) {
    this.#known = new Map(values.filter(isUnlikeAWord).map((id) => [id, { id, kind: "a secret of this machine" }]))
  }

  /** How many different credentials it has masked. */
  get count(): number {
    return this.#masked.size
  }

  hasMasked(value: string): boolean {
    return this.#masked.has(value)
  }

  /** Notes the private keys in a file, so that their lines are known in an excerpt that lacks the header. */
  learnKeysIn(file: string): void {
    this.#clean.clear()
    for (const { start, end, id, kind } of privateKeySpans(file))
      if (end - start >= 8) this.#known.set(file.slice(start, end), { id, kind })
  }

  /** Where the credentials in a text are: in order, and with no overlap. */
  find(text: string): Span[] {
    if (text.length < SHORTEST_SECRET || this.#clean.has(text)) return []
    const spans = credentialSpans(text)
    for (const [value, known] of this.#known) {
      for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length))
        spans.push({ start, end: start + value.length, ...known })
    }
    const joined: Span[] = []
    for (const span of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
      const last = joined.at(-1)
      if (last && span.start < last.end)
        Object.assign(last, { end: Math.max(last.end, span.end), kind: last.kind ?? span.kind })
      else joined.push(span)
    }
    return joined
  }

  /** The text without its credentials. Every line keeps its number. */
  apply(text: string, spans: readonly Span[] = this.find(text)): string {
    let masked = ""
    let from = 0
    for (const { start, end, id } of spans) {
      masked += text.slice(from, start) + text.slice(start, end).replace(/[^\n]+/g, MASKED)
      from = end
      if (text.slice(start, end) !== MASKED) this.#masked.add(id)
    }
    masked += text.slice(from)
    if (masked.length > 200) this.#clean.add(masked)
    return masked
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
