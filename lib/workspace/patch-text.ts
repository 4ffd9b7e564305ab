import type { ReviewInput } from "../log/inputs.ts"
import { newLineNumbers } from "../rules/hunks.ts"
import type { Mask } from "./mask/mask.ts"

/* Makes one file's patch fit for a reviewer: credentials masked, and nothing in it that cannot be seen. */

const CARRIAGE_RETURN = "␍"

/** Git adds a line feed before its "\ No newline at end of file". */
const CRLF = /\r\n(?!\\)/g

type Credential = Omit<ReviewInput["credentials"][number], "file">

/** Where all lines end alike, a note says so. Anywhere else the CR is itself the change, or hides a line, and is shown. */
export function withLineEndsShown(patch: string): string {
  if (!patch.includes("\r")) return patch
  const at = patch.indexOf("\n@@") + 1
  const hunks = patch.slice(at)
  const hasBareLineFeed = /(?:^|\n)[ +-][^\n]*(?<!\r)\n(?!\\)/.test(hunks)
  const shown = (hasBareLineFeed ? hunks : hunks.replace(CRLF, "\n")).replaceAll("\r", CARRIAGE_RETURN)
  const notes = [
    ...(!hasBareLineFeed && hunks.search(CRLF) >= 0 ? ["(These lines end in CRLF.)\n"] : []),
    ...(shown.includes(CARRIAGE_RETURN)
      ? [`(Mind the line endings: ${CARRIAGE_RETURN} stands for a carriage return, as in CRLF.)\n`]
      : []),
  ]
  return patch.slice(0, at) + notes.join("") + shown
}

/** The masked patch, and the credentials that it adds. One that only moves within the file is not added. */
export function maskedPatch(patch: string, mask: Mask): { patch: string; added: Credential[] } {
  const lines = patch.split("\n")
  // A line's sign would pass for part of a key.
  const unsigned = lines.map((line) => line.slice(1)).join("\n")
  const spans = mask.find(unsigned)
  if (spans.length === 0) return { patch, added: [] }
  const masked = mask.apply(unsigned, spans).split("\n")
  const numbers = newLineNumbers(lines)

  let row = 0
  let rowEnd = unsigned.indexOf("\n")
  const placed = spans.map((span) => {
    for (; rowEnd >= 0 && rowEnd < span.start; row++) rowEnd = unsigned.indexOf("\n", rowEnd + 1)
    return {
      ...span,
      row,
      text: unsigned.slice(span.start, span.end),
      isAdded: lines[row]?.startsWith("+") && numbers[row],
    }
  })
  const before = new Set(placed.filter(({ isAdded }) => !isAdded).map(({ text }) => text))
  const fresh = placed.filter(({ isAdded, text }) => isAdded && !before.has(text))
  const added = [...Map.groupBy(fresh, ({ id }) => id).values()].flatMap(([first]): Credential[] =>
    first?.kind
      ? [{ kind: first.kind, line: numbers[first.row] ?? 1, quote: (masked[first.row] ?? "").trim().slice(0, 300) }]
      : [],
  )
  return { patch: lines.map((line, index) => line.slice(0, 1) + masked[index]).join("\n"), added }
}
