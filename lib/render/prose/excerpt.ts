import { oneLine } from "../../base/text.ts"
import { createPaint, paintSpans } from "../paint.ts"
import { listSpanRuns, type Part, parse, type Span } from "./parse.ts"

/** The end of a sentence, in a script with spaces or without. */
const SENTENCE_END = /[.!?](?=\s|$)|[。！？]/g
const ONE_WORD = /^(?:\w{4,}|\p{Script=Han}{1,2})[:：]?$/u
const ENDS_IN_PUNCTUATION = /[.!?:;,。！？：；，]$/

const printSpans = (spans: readonly Span[]): string => paintSpans(spans, createPaint(false))

/** Models often write a title as a few bold words, such as "**Evidence**". */
function isTitle([only, ...more]: readonly Span[]): boolean {
  return only?.kind === "strong" && more.length === 0 && /^[^.!?。！？]{1,30}$/.test(printSpans(only.spans))
}

/** One line of at most `chars`, cut between words where there are any. */
export function clipped(text: string, chars: number): string {
  return oneLine(text, chars).replace(/[,;:]? \S{0,20}…$/, "…")
}

/** Ends with the first section that says something. Without its heading, a later one such as "Non-goals" would mislead. */
function firstSection(parts: readonly Part[]): readonly Part[] {
  const opensSection = (part: Part): boolean =>
    part.kind === "heading" || (part.kind === "paragraph" && isTitle(part.spans))
  const start = parts.findIndex((part) => (part.kind === "paragraph" || part.kind === "list") && !opensSection(part))
  const end = parts.findIndex((part, index) => index > start && opensSection(part))
  return start < 0 || end < 0 ? parts : parts.slice(0, end)
}

/** How a text opens, as one line of at most `chars`, cut after a sentence where it can be. Titles are passed over. */
export function excerpt(markdown: string, chars: number): string {
  const parts = firstSection(parse(markdown.slice(0, chars * 20)))
  // An opening heading may be the answer, unless it is one word such as "Verdict". A quote is somebody else's view.
  const isOwnText = (part: Part, index: number): boolean =>
    part.kind === "heading"
      ? index === 0 && !ONE_WORD.test(printSpans(part.spans))
      : part.kind === "paragraph" || part.kind === "list"
  const all = listSpanRuns(parts.filter(isOwnText))
  // A bold opening is the answer itself, however short.
  const body = all.filter((spans, index) => index === 0 || !isTitle(spans))
  const pieces = (body.length ? body : listSpanRuns(parts)).map((spans) => printSpans(spans).trim())
  const ended = pieces.map((each, at) =>
    at === pieces.length - 1 || ENDS_IN_PUNCTUATION.test(each) ? each : `${each}.`,
  )
  const text = oneLine(ended.join(" "))
  if (text.length <= chars) return text
  const end = [...text.slice(0, chars + 1).matchAll(SENTENCE_END)].findLast(({ index }) => index < chars)?.index ?? 0
  return end > chars / 4 ? text.slice(0, end + 1) : clipped(text, chars)
}
