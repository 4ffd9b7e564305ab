import type { Seat } from "../../log/input.ts"
import { duplicateGroups } from "../review/findings/duplicates.ts"
import { isSerious } from "../review/findings/verdict.ts"
import type { TrialResult } from "./results.ts"
import { isScored } from "./results.ts"

/* How each set of models would have done, from their single reviews. */

const LARGEST_PANEL = 4

export interface Panel {
  seats: Seat[]
  /** For each case, whether a member found the bug. Null unless every member's review of it was scored. */
  finds: (boolean | null)[]
  scored: number
  found: number
  foundByTwo: number
  /** The rest are means for one scored case. A fault that several members raise counts once. */
  otherBlocking: number
  cost: number
  priced: boolean
  tokens: number
  ms: number
}

/** For each blocking fault besides the bug, the seats that raised it. */
function otherFaults(trials: readonly TrialResult[]): Set<string>[] {
  const raised = trials.flatMap(({ seat, review, match }) =>
    (review?.findings ?? []).map((finding, index) => ({
      ...finding,
      author: seat,
      text: `${finding.title} ${finding.why} ${finding.fix}`,
      isMatch: index + 1 === match,
    })),
  )
  return duplicateGroups(raised.filter((finding) => isSerious(finding) && !finding.isMatch)).map(
    (group) => new Set(group.map(({ author }) => author)),
  )
}

function setsOf(seats: readonly Seat[]): Seat[][] {
  let sets: Seat[][] = [[]]
  for (const seat of seats)
    sets = [...sets, ...sets.filter(({ length }) => length < LARGEST_PANEL).map((set) => [...set, seat])]
  return sets.slice(1)
}

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0)

/** Each model alone, and every set of up to four. */
export function panelsOf(all: readonly Seat[], results: readonly TrialResult[][]): Panel[] {
  const faults = results.map(otherFaults)
  return setsOf(all).map((seats) => {
    const names = new Set(seats.map(({ name }) => name))
    const cases = results.map((trials, index) => {
      const own = trials.filter(({ seat }) => names.has(seat))
      return {
        isScored: own.every(isScored),
        finders: own.filter(({ state }) => state === "found").length,
        others: faults[index]?.filter((raisers) => !raisers.isDisjointFrom(names)).length ?? 0,
        reviews: own.flatMap(({ review }) => review ?? []),
      }
    })
    const scored = cases.filter((each) => each.isScored)
    const mean = (figureOf: (each: (typeof cases)[number]) => number): number =>
      sum(scored.map(figureOf)) / (scored.length || 1)
    return {
      seats,
      finds: cases.map((each) => (each.isScored ? each.finders > 0 : null)),
      scored: scored.length,
      found: scored.filter(({ finders }) => finders > 0).length,
      foundByTwo: scored.filter(({ finders }) => finders > 1).length,
      otherBlocking: mean(({ others }) => others),
      cost: mean(({ reviews }) => sum(reviews.map(({ cost }) => cost))),
      priced: scored.length > 0 && scored.every(({ reviews }) => reviews.every(({ priced }) => priced)),
      tokens: mean(({ reviews }) => sum(reviews.map(({ tokens }) => tokens))),
      // Members review side by side.
      ms: mean(({ reviews }) => Math.max(...reviews.map(({ ms }) => ms))),
    }
  })
}
