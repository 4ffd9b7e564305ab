const THINK_TAG = /<(\/?)(?:think|thinking|reasoning)>/gi

/** A reply without its reasoning. Models leave out either tag: an unclosed block runs to the end of the reply. */
export function withoutThinking(reply: string): string {
  let spoken = ""
  let from: number | null = 0
  let seenTag = false
  for (const tag of reply.matchAll(THINK_TAG)) {
    // A tag in backticks is being talked about.
    if (reply[tag.index - 1] === "`") continue
    if (tag[1]) {
      if (from === null || !seenTag) from = tag.index + tag[0].length
    } else if (from !== null) {
      spoken += reply.slice(from, tag.index)
      from = null
    }
    seenTag = true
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
