import type { RunStore } from "../../engine/index.ts"
import type { Seat } from "../../log/input.ts"
import { requestsFor } from "./evaluate.ts"
import { resultsOf } from "./results.ts"
import type { Case, Trial } from "./schema.ts"
import { EVAL } from "./schema.ts"

/* A review or a ruling is paid for once, whichever eval asked for it. */

const keyOf = (terms: unknown): string => Bun.SHA256.hash(JSON.stringify(terms), "hex").slice(0, 24)

/** Builds the trials of new cases, each with what this project's earlier evals have of it. */
export function trialMaker(runs: RunStore, judge: Seat): (bug: Omit<Case, "trials">, seat: Seat) => Trial {
  const reviews = new Map<string, NonNullable<Trial["earlier"]>>()
  const rulings = new Map<string, NonNullable<Trial["earlier"]>>()
  // Another machine's results are only its word.
  for (const run of runs.of(EVAL).filter(({ foreign }) => !foreign)) {
    for (const { review, match, reviewKey, matchKey, earlier } of resultsOf(run).flat()) {
      if (!review) continue
      const paid = { run: earlier?.run ?? run.id, review }
      reviews.set(reviewKey, paid)
      if (match !== undefined) rulings.set(matchKey, { ...paid, match })
    }
  }
  return ({ review, fix }, seat) => {
    const asked = requestsFor(review, seat).map(({ system, prompt, tools, tree }) => [system, prompt, tools, tree])
    const reviewKey = keyOf([seat.models[0], asked])
    const matchKey = keyOf([reviewKey, fix.id, judge.models[0]])
    return { seat: seat.name, reviewKey, matchKey, earlier: rulings.get(matchKey) ?? reviews.get(reviewKey) }
  }
}
