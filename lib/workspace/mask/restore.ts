import { Refusal } from "../../base/refusal.ts"
import { MASKED, type Mask } from "./mask.ts"

/* A model sees a mark in place of each credential, and writes that mark back. Here it becomes the credential again. */

interface MaskedLine {
  shown: string
  /** What each of its marks stands for. */
  values: string[]
}

function listMaskedLines(old: string, mask: Mask): MaskedLine[] {
  const file = mask.applyToFile(old)
  return old.split("\n").flatMap((line, index) => {
    const shown = file.line(index)
    if (!shown.includes(MASKED)) return []
    const values = new RegExp(`^${shown.split(MASKED).map(RegExp.escape).join("(.+?)")}$`, "s").exec(line)?.slice(1)
    return [{ shown: shown.trim(), values: values ?? [] }]
  })
}

/** The old line that each new one comes from: the one that reads the same, or else the only one that was changed there. */
function pairLines(old: readonly MaskedLine[], now: readonly string[]): (MaskedLine | undefined)[] {
  const left = [...old]
  const take = (index: number): MaskedLine | undefined => (index < 0 ? undefined : left.splice(index, 1)[0])
  const countOf = (lines: readonly string[], line: string): number => lines.filter((each) => each === line).length
  const before = old.map(({ shown }) => shown)
  // If one of several lines that look alike is gone, nobody knows which.
  const paired = now.map((line) =>
    countOf(before, line) === countOf(now, line) ? take(left.findIndex(({ shown }) => shown === line)) : undefined,
  )
  const isOneChange = left.length === 1 && paired.filter((line) => !line).length === 1
  return isOneChange ? paired.map((line) => line ?? left[0]) : paired
}

/** `text` with the credentials of `old` in place of its marks. It throws unless each mark stands for just one. */
export function restoreCredentials(old: string, text: string, mask: Mask): string {
  const masked = listMaskedLines(old, mask)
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
        `${MASKED} in line ${index + 1} stands for no one credential of this file. Change one such line at a time, and move credentials with commands such as mv or sed.`,
      )
    lines[index] = parts.map((part) => part + (values.shift() ?? "")).join("")
  }
  return lines.join("\n")
}
