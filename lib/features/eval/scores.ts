import type { RunState } from "../../log/fold.ts"
import { modelName } from "../../render/totals.ts"
import type { Panel } from "./panels.ts"
import { panelsOf } from "./panels.ts"
import type { TrialResult } from "./results.ts"
import { resultsOf } from "./results.ts"
import type { Eval } from "./schema.ts"
import { findsMore } from "./statistics.ts"

/* The order of the panels, and the one to recommend. */

/** With many cases unscored, a panel could be told from no other, and its failures would make it cheap. */
export const LEAST_SCORED = 0.8

export interface Scores {
  results: TrialResult[][]
  /** The most bugs first, and among equals the cheapest. */
  panels: Panel[]
  /** The panels of one. */
  models: Panel[]
  /** Null if no panel was scored on enough cases and found a bug. */
  choice: { best: Panel; recommended: Panel } | null
}

export const shareFound = ({ found, scored }: Panel): number => found / (scored || 1)

export const modelsIn = ({ seats }: Panel): string[] => seats.map(({ models }) => modelName(models[0]))

/** An unknown price is not a low one, so such a panel comes after those that have a price. */
function cheapestFirst(a: Panel, b: Panel): number {
  return Number(b.priced) - Number(a.priced) || a.cost - b.cost || a.seats.length - b.seats.length
}

export function isReliable({ scored, finds }: Panel): boolean {
  return scored >= LEAST_SCORED * finds.length
}

export function scoresOf(run: RunState<Eval>): Scores {
  const results = resultsOf(run)
  const panels = panelsOf(run.input.seats, results).sort(
    (a, b) => shareFound(b) - shareFound(a) || cheapestFirst(a, b) || a.tokens - b.tokens,
  )
  const candidates = run.ending ? panels.filter((panel) => isReliable(panel) && panel.found > 0) : []
  const [best] = candidates
  const [recommended] = candidates.filter(({ finds }) => !findsMore(best?.finds ?? [], finds)).sort(cheapestFirst)
  return {
    results,
    panels,
    models: panels.filter(({ seats }) => seats.length === 1),
    choice: best && recommended ? { best, recommended } : null,
  }
}

/** The other models that this sample cannot tell from `model`. */
export function alikeTo(model: Panel, { models }: Scores): Panel[] {
  const isAlike = ({ finds }: Panel): boolean => !findsMore(finds, model.finds) && !findsMore(model.finds, finds)
  return models.filter((other) => other !== model && isAlike(other))
}
