import { ownModel } from "../../../engine/digest.ts"
import type { CountRate, ProtocolStats } from "../../../engine/protocol.ts"
import type { RunState } from "../../../log/fold.ts"
import type { CheckedClaim } from "../findings/result.ts"
import { checkedIssues } from "../findings/result.ts"
import type { Review } from "../schema.ts"

function countFindings(state: RunState<Review>, count: CountRate): void {
  // A fork's findings were counted with its parent.
  if (state.parent) return
  const modelOf = ({ model, seat }: CheckedClaim): string | undefined => model ?? ownModel(state, `review/${seat}`)
  for (const { id, members, status, state: ruled } of checkedIssues(state)) {
    const raisers = new Set(members.map(modelOf))
    const isNew = status === "new" && ruled !== "refuted"
    const wasDismissed = members.some((member) => member.wasDismissed)
    const isDismissed = !wasDismissed && (ruled === "dismissed" || state.decisions.has(`dismissal/${id}`))
    for (const model of raisers) {
      if (isNew && (ruled === "confirmed" || ruled === "corroborated")) count(model, "unique", raisers.size === 1)
      count(model, "fixed", status === "fixed" && !wasDismissed, isNew)
      count(model, "dismissed", isDismissed && ruled !== "refuted", isNew)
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
