import { oneLine } from "../../base/text.ts"
import { parse, plainText, spansIn } from "./parse.ts"

/** The end of a sentence, in a script with spaces or without. */
const SENTENCE_END = /[.!?](?=\s|$)|[。！？]/g

/** How a text opens, as one plain line of at most `chars`, cut after a sentence where it can be. Titles are passed over. */
export function excerpt(markdown: string, chars: number): string {
  const parts = parse(markdown.slice(0, chars * 20))
  const body = parts.filter(({ kind }) => kind !== "heading" && kind !== "table")
  const text = oneLine(
    spansIn(body.length ? body : parts)
      .map(plainText)
      .join(" "),
  )
  if (text.length <= chars) return text
  const end = [...text.slice(0, chars + 1).matchAll(SENTENCE_END)].findLast(({ index }) => index < chars)?.index ?? 0
  return end > chars / 4 ? text.slice(0, end + 1) : oneLine(text, chars)
}
