import { isUtf8 } from "node:buffer"
import { diffLines } from "diff"
import type { Edit, Splice } from "../../../replies/edits.ts"
import { applyEdits, applySplices } from "../../../replies/edits.ts"
import { MASKED } from "../../../workspace/mask/mask.ts"

/* A finding's patch on its file, alone or beside the patches of other findings. */

/** A file with a finding's patch. Null if it does not fit, changes nothing, or would write the mask's mark into it. */
export function patchText(bytes: Buffer | null, edits: readonly Edit[] = []): string | null {
  const addsMark = edits.some(({ search, replace }) => replace.includes(MASKED) && !search.includes(MASKED))
  if (!bytes || !isUtf8(bytes) || addsMark) return null
  const patched = applyEdits(bytes.toString(), edits)
  return patched === bytes.toString() ? null : patched
}

/** The lines that a patch really changes, so that two patches with one effect are equal whatever they quote. */
export function listSplices(text: string, edits: readonly Edit[] | undefined): Splice[] {
  const splices: Splice[] = []
  let at = 0
  for (const { value, added, removed } of diffLines(text, patchText(Buffer.from(text), edits) ?? text)) {
    const end = at + (added ? 0 : value.length)
    const last = splices.at(-1)
    if (added && last?.end === at) last.text += value
    else if (added || removed) splices.push({ start: at, end, text: added ? value : "" })
    at = end
  }
  return splices
}

/** Those of `splices` that make `present` of `text`. Null if none do, since something else has changed it. */
export function findApplied(text: string, present: string, splices: readonly Splice[]): Splice[] | null {
  const ordered = splices.toSorted((a, b) => a.start - b.start || a.end - b.end)
  const goOn = (applied: Splice[], next: number): Splice[] | null => {
    if (applySplices(text, applied) === present) return applied
    for (const [index, splice] of ordered.entries().drop(next)) {
      const start = applySplices(text.slice(0, splice.end), [...applied, splice])
      const found = start !== null && present.startsWith(start) && goOn([...applied, splice], index + 1)
      if (found) return found
    }
    return null
  }
  return goOn([], 0)
}
