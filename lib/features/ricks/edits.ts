export interface Edit {
  search: string
  replace: string
}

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

/** The plan with all the edits, or null unless each names a stretch of its own that stands in the plan exactly once. */
export function applyEdits(plan: string, edits: readonly Edit[]): string | null {
  const placed = edits.map((edit) => ({ ...edit, at: plan.indexOf(edit.search) })).sort((a, b) => a.at - b.at)
  let result = ""
  let from = 0
  for (const { search, replace, at } of placed) {
    if (!search.trim() || at < from || at !== plan.lastIndexOf(search)) return null
    result += plan.slice(from, at) + replace
    from = at + search.length
  }
  return (result + plan.slice(from)).trim() || null
}
