import * as v from "valibot"

export const Edit = v.object({ search: v.string(), replace: v.string() })
export type Edit = v.InferOutput<typeof Edit>

const OPENS = /^<{5,} ?SEARCH\s*$/m
const DIVIDER = /^={5,}[ \t]*$/m
const BLOCK = /^<{5,} ?SEARCH[ \t]*\n(.*?)\n={5,}[ \t]*\n(.*?)\n?^>{5,} ?REPLACE[ \t]*$/gms

/** The text before the first edit, and the edits. They are null if one of them is broken. */
export function readEdits(text: string): { before: string; edits: Edit[] | null } | null {
  const lines = text.replaceAll("\r\n", "\n")
  const at = lines.search(OPENS)
  if (at < 0) return null
  const edits = [...lines.matchAll(BLOCK)].map(([, search = "", replace = ""]) => ({ search, replace }))
  // With a second divider, such as a heading's underline, nobody knows where the old text ends.
  const isWhole = edits.length === lines.split(OPENS).length - 1 && !edits.some(({ replace }) => DIVIDER.test(replace))
  return { before: lines.slice(0, at).replace(/\n`{3,}\w*\s*$/, ""), edits: isWhole ? edits : null }
}

/** `text` takes the place of what stands from `start` up to `end`. */
export interface Splice {
  start: number
  end: number
  text: string
}

const splitsWord = (text: string, at: number): boolean => /^\w\w$/.test(text.charAt(at - 1) + text.charAt(at))

/** Where `search` stands in the text, with either line ending. "limit=1" does not stand in "limit=100". */
export function findStretches(text: string, search: string): Omit<Splice, "text">[] {
  const lines = search.split(/\r?\n/).map(RegExp.escape)
  return [...text.matchAll(new RegExp(`(?=(${lines.join("\\r?\\n")}))`, "g"))]
    .map(({ index: start, 1: found = "" }) => ({ start, end: start + found.length }))
    .filter(({ start, end }) => !splitsWord(text, start) && !splitsWord(text, end))
    .filter(({ start }) => !text.startsWith("\r\n", start - 1) || start === 0)
}

/** A model sees no carriage returns, so its new text is given the ending of the line that it replaces. */
function locateEdit(text: string, { search, replace }: Edit): Splice | null {
  const [stretch, other] = search.trim() ? findStretches(text, search) : []
  if (!stretch || other) return null
  const lineEnd = Math.max(text.indexOf("\n", stretch.start), text.lastIndexOf("\n", stretch.start))
  return { ...stretch, text: replace.replace(/\r?\n/g, text[lineEnd - 1] === "\r" ? "\r\n" : "\n") }
}

/** Null unless each edit names a stretch that stands in the text exactly once. */
export function locateEdits(text: string, edits: readonly Edit[]): Splice[] | null {
  const splices = edits.flatMap((edit) => locateEdit(text, edit) ?? [])
  return splices.length === edits.length ? splices : null
}

/** Null if two of them overlap. */
export function applySplices(text: string, splices: readonly Splice[]): string | null {
  let result = ""
  let from = 0
  for (const splice of splices.toSorted((a, b) => a.start - b.start)) {
    if (splice.start < from) return null
    result += text.slice(from, splice.start) + splice.text
    from = splice.end
  }
  return result + text.slice(from)
}

export function applyEdits(text: string, edits: readonly Edit[]): string | null {
  const splices = locateEdits(text, edits)
  return splices && applySplices(text, splices)
}
