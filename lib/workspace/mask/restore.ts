import { Refusal } from "../../base/refusal.ts"
import { MASKED, type Mask } from "./mask.ts"

/* A model sees a mark in place of each credential, and writes that mark back. Here it becomes the credential again. */

interface MaskedLine {
  shown: string
  /** What each of its marks stands for. */
  values: string[]
}

function listMaskedLines(lines: readonly string[], shownLines: readonly string[]): MaskedLine[] {
  return shownLines.flatMap((shown, index) => {
    if (!shown.includes(MASKED)) return []
    const pattern = new RegExp(`^${shown.split(MASKED).map(RegExp.escape).join("(.+?)")}$`, "s")
    return [{ shown: shown.trim(), values: pattern.exec(lines[index] ?? "")?.slice(1) ?? [] }]
  })
}

/** The old line that each new one comes from: the one that reads the same, or else the only one that was changed. */
function pairLines(old: readonly MaskedLine[], now: readonly string[]): (MaskedLine | undefined)[] {
  const paired = now.map((line) => {
    const alike = old.filter(({ shown }) => shown === line)
    // Of lines that look alike and hide different values, nobody knows which has gone where.
    return new Set(alike.map(({ values }) => values.join("\n"))).size === 1 ? alike[0] : undefined
  })
  const [changed, other] = old.filter((line) => !paired.includes(line))
  const isOneChange = !other && paired.filter((line) => !line).length === 1
  return isOneChange ? paired.map((line) => line ?? changed) : paired
}

/**
 * `text` with the credentials of `old` in place of its marks. It throws unless each mark stands for just one.
 * `range` are the lines of `old` that `text` replaces.
 */
export function restoreCredentials(
  old: string,
  text: string,
  mask: Mask,
  range: [from?: number, to?: number] = [],
): string {
  const masked = listMaskedLines(
    old.split("\n").slice(...range),
    mask
      .apply(old)
      .split("\n")
      .slice(...range),
  )
  // An edit may take away the name that gave a credential away.
  mask.rememberMasked()
  const hidesNothing = masked.every(({ values }) => values.every((value) => value === MASKED))
  if (!text.includes(MASKED) || (hidesNothing && (masked.length > 0 || mask.count === 0))) return text

  const lines = text.split("\n")
  const marked = [...lines.keys()].filter((index) => lines[index]?.includes(MASKED))
  const origins = pairLines(
    masked,
    marked.map((index) => lines[index]?.trim() ?? ""),
  )
  for (const [nth, index] of marked.entries()) {
    const values = [...(origins[nth]?.values ?? [])]
    const parts = lines[index]?.split(MASKED) ?? []
    if (values.length !== parts.length - 1)
      throw new Refusal(
        `${MASKED} in your text stands for no one credential. Edit one such line at a time, and move credentials with commands such as mv or sed.`,
      )
    lines[index] = parts.map((part) => part + (values.shift() ?? "")).join("")
  }
  return lines.join("\n")
}
