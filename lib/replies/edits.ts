import * as v from "valibot"

export const Edit = v.object({ search: v.string(), replace: v.string() })
export type Edit = v.InferOutput<typeof Edit>

const OPENS = /^<{5,} ?SEARCH\s*$/m
const BLOCK = /^<{5,} ?SEARCH[ \t]*\n(.*?)\n={5,}[ \t]*\n(.*?)\n?^>{5,} ?REPLACE[ \t]*$/gms

/** The text before the first edit, and the edits. They are null if one of them is broken. */
export function readEdits(text: string): { before: string; edits: Edit[] | null } | null {
  const lines = text.replaceAll("\r\n", "\n")
  const at = lines.search(OPENS)
  if (at < 0) return null
  const edits = [...lines.matchAll(BLOCK)].map(([, search = "", replace = ""]) => ({ search, replace }))
  const isWhole = edits.length === lines.split(OPENS).length - 1
  return { before: lines.slice(0, at).replace(/\n`{3,}\w*\s*$/, ""), edits: isWhole ? edits : null }
}

/** The text with all the edits, or null unless each names a stretch of its own that stands in the text exactly once. */
export function applyEdits(text: string, edits: readonly Edit[]): string | null {
  const placed = edits.map((edit) => ({ ...edit, at: text.indexOf(edit.search) })).sort((a, b) => a.at - b.at)
  let result = ""
  let from = 0
  for (const { search, replace, at } of placed) {
    if (!search.trim() || at < from || at !== text.lastIndexOf(search)) return null
    result += text.slice(from, at) + replace
    from = at + search.length
  }
  return result + text.slice(from)
}

/** A model sees no carriage returns, so its edits are given those of the file. */
export function applyEditsToFile(text: string, edits: readonly Edit[]): string | null {
  const withCrlf = (lines: string): string => lines.replaceAll("\n", "\r\n")
  const converted = edits.map(({ search, replace }) => ({ search: withCrlf(search), replace: withCrlf(replace) }))
  return (text.includes("\r\n") ? applyEdits(text, converted) : null) ?? applyEdits(text, edits)
}
