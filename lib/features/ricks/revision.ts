import { diffArrays } from "diff"
import { scanFences, unclosedFence } from "../../replies/fences.ts"

/** Past this many changed lines a diff is slow to find and useless to read. */
export const MAX_EDITS = 2000

const squeezeSpaces = (text: string): string => text.replace(/\s+/g, " ").trim()

/** White space aside, the same text. */
export function isSamePlan(a: string, b: string): boolean {
  return squeezeSpaces(a) === squeezeSpaces(b)
}

function splitFilledLines(plan: string): string[] {
  return plan.split("\n").flatMap((line) => squeezeSpaces(line) || [])
}

/**
 * Whether a revision can take the place of `current`. "The rest is unchanged" can be said in any words, but it always
 * puts a little text where much stood. So a revision counts as whole only if it shortens no stretch of the plan.
 */
export function isWholeRevision(revision: string, current: string): boolean {
  const after = splitFilledLines(revision)
  const changes = diffArrays(splitFilledLines(current), after, { maxEditLength: MAX_EDITS })
  if (!changes || after.length === 0 || unclosedFence(scanFences(revision))) return false
  const kept = new Set(after)
  return changes.every(({ removed, value }, index) => {
    const lost = removed ? value.filter((line) => !kept.has(line)) : []
    const next = changes[index + 1]
    const gained = next?.added ? next.value : []
    return gained.length >= lost.length && 2 * gained.join("").length >= lost.join("").length
  })
}
