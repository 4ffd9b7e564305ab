const THINK_TAG = /<(\/?)(?:think|thinking|reasoning)>|^[ \t]{0,8}```/gim

/**
 * A reply without its reasoning. Models leave out either tag: an unclosed block runs to the end of the reply.
 * A tag in a code fence, or within a sentence, is only being talked about.
 */
export function withoutThinking(reply: string): string {
  let spoken = ""
  let from: number | null = 0
  let inCode = false
  let isFirstTag = true
  const lastClose = reply.lastIndexOf("</")
  for (const { 0: tag, 1: slash, index } of reply.matchAll(THINK_TAG)) {
    const end = index + tag.length
    const startsLine = index === from || /(?:^|\n)[ \t]*$/.test(reply.slice(Math.max(0, index - 9), index))
    // Streamed text is glued to its tags. A tag that is talked about has spaces or quotes around it.
    const isGlued = !/[ `"'(]/.test(`${reply[index - 1]}${reply[end] ?? ""}`)
    if (from === null) from = slash ? end : null
    else if (slash === undefined) inCode = !inCode
    else if (!inCode && !slash && (startsLine || (isGlued && end < lastClose))) {
      spoken += reply.slice(from, index)
      from = null
    } else if (!inCode && slash && isFirstTag && (startsLine || isGlued || /^\r?\n/.test(reply.slice(end, end + 2))))
      from = end
    isFirstTag &&= slash === undefined
  }
  return (from === null ? spoken : spoken + reply.slice(from)).trim()
}

export interface Line {
  text: string
  /** The language of the code fence around the line: "" for a bare fence, null outside any. */
  fence: string | null
}

/** The lines that a speaker says in their own voice: no reasoning, block quotes or fence marks. */
export function ownLines(reply: string): Line[] {
  const lines: Line[] = []
  let fence: string | null = null
  const spoken = withoutThinking(reply).replace(/[Ａ-Ｚａ-ｚ]+/g, (wide) => wide.normalize("NFKC"))
  for (const raw of spoken.split("\n")) {
    const text = raw.trim()
    const mark = /^(?:`{3,}|~{3,})([\w+-]*)$/.exec(text)
    if (mark) fence = fence === null ? (mark[1] ?? "").toLowerCase() : null
    else if (text && !text.startsWith(">")) lines.push({ text, fence })
  }
  return lines
}

/** A short value without the emphasis, emoji, LaTeX and struck-out words that models put around it. */
export function undecorated(value: string): string {
  return value
    .normalize("NFKC")
    .replace(/~~[^~]*~~|\\(?:boxed|text|textbf|mathrm)\{/g, "")
    .replace(/[*`${}"“”「」\p{Extended_Pictographic}✓✗]|\uFE0F|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "")
    .replace(/^[\s#•'-]+/, "")
    .trim()
}
