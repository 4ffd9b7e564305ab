import type { Mask } from "../../../workspace/mask/mask.ts"
import { hunkLines } from "./hunks.ts"
import type { Credential } from "./schema.ts"

/* Makes one file's patch fit for a reviewer: credentials masked, and nothing in it that cannot be seen. */

const CARRIAGE_RETURN = "␍"

/** Git adds a line feed before its "\ No newline at end of file". */
const CRLF = /\r\n(?!\\)/g

type Added = Omit<Credential, "file">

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

/** The credentials that a patch adds. One that only moves within the file is not added. */
function addedCredentials(patch: string, mask: Mask): Added[] {
  const lines = hunkLines(patch)
  const text = lines.map((line) => line.text).join("\n")
  const spans = mask.find(text)
  const masked = mask.apply(text, spans).split("\n")
  let row = 0
  let rowEnd = text.indexOf("\n")
  const placed = spans.map((span) => {
    for (; rowEnd >= 0 && rowEnd < span.start; row++) rowEnd = text.indexOf("\n", rowEnd + 1)
    return { ...span, row, value: text.slice(span.start, span.end), isAdded: lines[row]?.sign === "+" }
  })
  const before = new Set(placed.filter(({ isAdded }) => !isAdded).map(({ value }) => value))
  const fresh = placed.filter(({ isAdded, value }) => isAdded && !before.has(value))
  return [...Map.groupBy(fresh, ({ id }) => id).values()].flatMap(([first]): Added[] => {
    if (!first?.kind) return []
    return [
      { kind: first.kind, line: lines[first.row]?.number ?? 1, quote: (masked[first.row] ?? "").trim().slice(0, 300) },
    ]
  })
}

export function maskedPatch(patch: string, mask: Mask): { patch: string; added: Added[] } {
  const lines = patch.split("\n")
  // A line's sign would pass for part of a key.
  const unsigned = lines.map((line) => line.slice(1)).join("\n")
  const spans = mask.find(unsigned)
  if (spans.length === 0) return { patch, added: [] }
  const masked = mask.apply(unsigned, spans).split("\n")
  return {
    patch: lines.map((line, index) => line.slice(0, 1) + masked[index]).join("\n"),
    added: addedCredentials(patch, mask),
  }
}
