import type { RunState } from "../../log/fold.ts"
import { decisionsOf } from "../../log/fold.ts"
import type { Lab, Rank } from "./schema.ts"
import { plansOf } from "./schema.ts"

/** The ranking, unblinded. */
export function rankingOf(state: RunState<Lab>): (Rank & { model: string; stem: string; tied: boolean })[] {
  const plans = plansOf(state)
  const ranks = decisionsOf(state, "ranking")[0]?.ranks ?? []
  return ranks.map((rank) => {
    const plan = plans.find(({ label }) => label === rank.plan)
    return {
      ...rank,
      model: plan?.model ?? "",
      stem: plan?.author.name ?? "",
      tied: ranks.filter((other) => other.rank === rank.rank).length > 1,
    }
  })
}

export function planText(state: RunState<Lab>, letter: string): string {
  return plansOf(state).find(({ label }) => label === letter)?.text ?? ""
}
