export interface Fence {
  indent: string
  /** The backticks or tildes that opened it. */
  mark: string
  /** What follows the mark, such as a language. */
  info: string
}

export type ScannedLine =
  { text: string; role: "prose"; fence: null } | { text: string; role: "open" | "code" | "close"; fence: Fence }

/** "  ```ts", or "~~~". Backticks later in the line make it a code span instead. */
const FENCE_LINE = /^([ \t]*)(`{3,}(?!.*`)|~{3,})(.*)$/s

function fenceOn(line: string): Fence | null {
  const [, indent = "", mark, info = ""] = FENCE_LINE.exec(line) ?? []
  return mark ? { indent, mark, info: info.trim() } : null
}

/** The lines of markdown, each with its place inside or outside a code fence. An unclosed fence runs to the end. */
export function scanFences(markdown: string): ScannedLine[] {
  let open: Fence | null = null
  return markdown.split("\n").map((text): ScannedLine => {
    const found = fenceOn(text)
    const fence = open
    if (!fence) {
      open = found
      return found ? { text, role: "open", fence: found } : { text, role: "prose", fence: null }
    }
    const closes = found !== null && found.info === "" && found.mark.startsWith(fence.mark)
    if (closes) open = null
    return { text, role: closes ? "close" : "code", fence }
  })
}

/** The fence that is still open after the last line, if one is. */
export function unclosedFence(lines: readonly ScannedLine[]): Fence | null {
  const last = lines.at(-1)
  return last && last.role !== "close" ? last.fence : null
}

/** The lines without the marks of their fences. What follows a mark is kept too, unless it names the code's language. */
export function unfencedLines(markdown: string): string[] {
  const lines = scanFences(markdown)
  return lines.flatMap(({ text, role, fence }, index) => {
    if (role !== "open") return role === "close" ? [] : [text]
    const namesLanguage = /^[a-z]+$/.test(fence.info) && lines[index + 1]?.role === "code"
    return namesLanguage || !fence.info ? [] : [fence.info]
  })
}
