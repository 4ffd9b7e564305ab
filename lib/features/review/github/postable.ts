import type { RunState } from "../../../log/fold.ts"
import type { Subject } from "../change/collect.ts"
import { isIncomplete, type ShownIssue, shownIssues } from "../findings/result.ts"
import type { Review, ReviewInput } from "../schema.ts"

/** What a request is told. One with no file to review has no run, and still has earlier posts to bring up to date. */
export interface Postable extends Pick<ReviewInput, "changes" | "leftOut" | "dismissals"> {
  from: string
  commit: string
  issues: ShownIssue[]
  isIncomplete: boolean
  /** What was read, and by whom. */
  scope: string
}

export function describeRun(run: RunState<Review>): Postable {
  const { changes, leftOut, dismissals, from = "", tree: commit = "", covers, seats } = run.input
  const models = [...new Set(seats.map(({ models: [{ id }] }) => id))]
  const scope = `Of ${covers}, by ${models.join(", ")}.`
  return {
    changes,
    leftOut,
    dismissals,
    from,
    commit,
    issues: shownIssues(run),
    isIncomplete: isIncomplete(run),
    scope,
  }
}

export function describeNothing({ target, leftOut }: Subject): Postable {
  const scope = `No file of ${target.name}, was read.`
  const read = { changes: [], dismissals: [], issues: [] }
  return { ...read, leftOut, from: target.from, commit: target.to, isIncomplete: leftOut.some(({ gap }) => gap), scope }
}
