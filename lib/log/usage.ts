import type { Usage } from "./events.ts"
import type { Attempt } from "./fold.ts"

export const NO_USAGE: Usage = { input: 0, cached: 0, output: 0, cost: 0, priced: true }

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    input: a.input + b.input,
    cached: a.cached + b.cached,
    output: a.output + b.output,
    cost: a.cost + b.cost,
    priced: a.priced && b.priced,
  }
}

/** What these attempts cost this run. One that never reported back may have cost anything. */
export function spentOn(attempts: readonly Attempt[]): Usage {
  return attempts
    .filter((attempt) => !attempt.inherited)
    .reduce((sum, attempt) => addUsage(sum, attempt.usage ?? { ...NO_USAGE, priced: false }), NO_USAGE)
}
