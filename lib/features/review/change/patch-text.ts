import type { MaskedFile } from "../../../workspace/mask/mask.ts"
import type { DiffEntry } from "./diff.ts"

/* Makes one file's patch fit for a reviewer: credentials masked, and nothing in it that cannot be seen. */

const CARRIAGE_RETURN = "␍"
const CARRIAGE_RETURN_NOTE = `(Mind the line endings: ${CARRIAGE_RETURN} stands for a carriage return, as in CRLF.)\n`

/** Git adds a line feed before its "\ No newline at end of file". */
const CRLF = /\r\n(?!\\)/g

/** "@@ -1,2 +1,3 @@", then the start of the line that git takes for the enclosing function. */
const HUNK_HEADER = /^(@@ -(\d+)\S* \+(\d+)\S* @@)(.*)$/s

/** A file's text on either side, and the patch between them. */
export interface FileDiff {
  old: string
  now: string
  patch: string
}

export function patchHeader({ path, oldPath, old, now }: DiffEntry, note: string): string {
  const [from, to] = [old ? `a/${oldPath}` : "/dev/null", now ? `b/${path}` : "/dev/null"]
  return `diff --git a/${oldPath} b/${path}\n(${note})\n--- ${from}\n+++ ${to}\n`
}

/** For a file whose earlier version cannot be shown. */
export function wholeFilePatch(entry: DiffEntry, now: string): FileDiff {
  const lines = now.match(/[^\n]*\n|[^\n]+/g) ?? []
  const added = lines.map((line) => `+${line.replace(/\n?$/, "\n")}`).join("")
  const hunk = lines.length ? `@@ -0,0 +1,${lines.length} @@\n${added}` : ""
  return { old: "", now, patch: patchHeader(entry, "All of the file, without its earlier text.") + hunk }
}

/** Where all lines end alike, a note says so. Anywhere else the CR is itself the change, or hides a line, and is shown. */
export function withLineEndsShown(patch: string): string {
  if (!patch.includes("\r")) return patch
  const at = patch.indexOf("\n@@") + 1
  const hunks = patch.slice(at)
  const hasBareLineFeed = /(?:^|\n)[ +-][^\n]*(?<!\r)\n(?!\\)/.test(hunks)
  const shown = (hasBareLineFeed ? hunks : hunks.replace(CRLF, "\n")).replaceAll("\r", CARRIAGE_RETURN)
  const crlfNote = !hasBareLineFeed && hunks.search(CRLF) >= 0 ? "(These lines end in CRLF.)\n" : ""
  const legend = shown.includes(CARRIAGE_RETURN) ? CARRIAGE_RETURN_NOTE : ""
  return patch.slice(0, at) + crlfNote + legend + shown
}

/** Takes each line of the patch from the masked files, since a hunk may hold a secret without the name that shows it. */
export function maskPatch({ old: oldText, patch }: FileDiff, old: MaskedFile, now: MaskedFile): string {
  if (old.spans.length + now.spans.length === 0) return patch
  const oldLines = oldText.split("\n")
  const secretLines = old.spans.map((span) => oldLines[old.lineOf(span)] ?? "")
  let [oldAt, newAt] = [Number.NaN, Number.NaN]
  const maskLine = (line: string): string => {
    const [, range = "", oldStart, newStart, heading = ""] = HUNK_HEADER.exec(line) ?? []
    if (range) {
      ;[oldAt, newAt] = [Number(oldStart) - 1, Number(newStart) - 1]
      // Git cuts the heading short, perhaps in the middle of a secret.
      return secretLines.some((secret) => secret.startsWith(heading.slice(1, -1))) ? range : line
    }
    if (line.startsWith("diff --git ")) oldAt = Number.NaN
    if (Number.isNaN(oldAt)) return line
    if (line.startsWith("+")) return `+${now.line(newAt++)}`
    if (line.startsWith("-")) return `-${old.line(oldAt++)}`
    if (!line.startsWith(" ")) return line
    const [before, after] = [old.line(oldAt++), now.line(newAt++)]
    return ` ${after === line.slice(1) ? before : after}`
  }
  return patch.split("\n").map(maskLine).join("\n")
}
