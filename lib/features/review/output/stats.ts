import type { CountRate, ProtocolStats } from "../../../engine/index.ts"
import { ownModel, type RunState } from "../../../log/fold.ts"
import { type ShownClaim, shownIssues } from "../findings/result.ts"
import { claimState, isStanding } from "../findings/verdict.ts"
import type { Review } from "../schema.ts"

/** A finding counts in the review that first raises it, its fix where that is seen, and its dismissal where the user makes it. */
function countFindings(run: RunState<Review>, count: CountRate): void {
  // A fork's findings were counted with its parent.
  if (run.parent) return
  const raiserOf = ({ model, seat }: ShownClaim): string | undefined => model ?? ownModel(run, `review/${seat}`)
  for (const { id, members, status, state } of shownIssues(run)) {
    const raisers = new Set(members.map(raiserOf))
    const isNew = status === "new" && isStanding(state)
    const before = run.input.known.find((issue) => issue.id === id)
    const wasDismissed = before?.claims.every((claim) => claimState(claim) === "dismissed") ?? false
    for (const model of raisers) {
      if (isNew && (state === "confirmed" || state === "corroborated")) count(model, "unique", raisers.size === 1)
      count(model, "fixed", status === "fixed" && !wasDismissed, isNew)
      count(model, "dismissed", isStanding(state) && run.decisions.has(`dismissal/${id}`), isNew)
    }
  }
}

export const reviewStats: ProtocolStats<Review> = {
  rates: {
    unique: "Confirmed findings that no other model raised",
    fixed: "Findings fixed",
    dismissed: "Findings dismissed",
  },
  count: countFindings,
}
