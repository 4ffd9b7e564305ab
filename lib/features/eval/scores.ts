import type { RunState } from "../../log/fold.ts"
import type { Seat } from "../../log/input.ts"
import { modelName } from "../../render/totals.ts"
import { duplicateGroups } from "../review/findings/duplicates.ts"
import { isSerious } from "../review/findings/verdict.ts"
import { readResults, type TrialResult } from "./results.ts"
import type { Eval } from "./schema.ts"
import { findsMore } from "./statistics.ts"

/* How each set of models would have done, from their single reviews. */

const LARGEST_PANEL = 4
/** With many cases unscored, a panel's figures say little, and its failures would make it cheap. */
export const LEAST_SCORED = 0.8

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
function groupOtherFaults(trials: readonly TrialResult[]): Set<string>[] {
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

/** Each model alone, every set of up to four, and all of them together. */
function listPanels(seats: readonly Seat[]): Seat[][] {
  let sets: Seat[][] = [[]]
  for (const seat of seats)
    sets = [...sets, ...sets.filter(({ length }) => length < LARGEST_PANEL).map((set) => [...set, seat])]
  return [...sets.slice(1), ...(seats.length > LARGEST_PANEL ? [[...seats]] : [])]
}

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0)

function scorePanels(panels: readonly Seat[][], results: readonly TrialResult[][]): Panel[] {
  const faults = results.map(groupOtherFaults)
  return panels.map((seats) => {
    const names = new Set(seats.map(({ name }) => name))
    const cases = results.map((trials, index) => {
      const own = trials.filter(({ seat }) => names.has(seat))
      return {
        isScored: own.every(({ state }) => state === "found" || state === "missed"),
        finders: own.filter(({ state }) => state === "found").length,
        others: faults[index]?.filter((raisers) => !raisers.isDisjointFrom(names)).length ?? 0,
        reviews: own.flatMap(({ review }) => review ?? []),
      }
    })
    const scored = cases.filter((each) => each.isScored)
    const mean = (readFigure: (each: (typeof cases)[number]) => number): number =>
      sum(scored.map(readFigure)) / (scored.length || 1)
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

export interface Scores {
  isFinished: boolean
  results: TrialResult[][]
  /** The most bugs first, and among equals the cheapest. */
  panels: Panel[]
  /** The panels of one. */
  models: Panel[]
  /** With `--prove`, each model beside its twin that ran code. The twins are in no panel. */
  proving: { model: Panel; twin: Panel }[]
  /** The panels of two or more. */
  several: Panel[]
  /** All the models together. */
  all: Panel
  /** Null before the end, and if no panel was scored on enough cases and found a bug. */
  best: Panel | null
}

export const shareFound = ({ found, scored }: Panel): number => found / (scored || 1)

export const listModels = ({ seats }: Panel): string[] => seats.map(({ models }) => modelName(models[0]))

/** An unknown price is not a low one, so such a panel comes after those that have a price. */
export function cheapestFirst(a: Panel, b: Panel): number {
  return Number(b.priced) - Number(a.priced) || a.cost - b.cost || a.seats.length - b.seats.length
}

export function isReliable({ scored, finds }: Panel): boolean {
  return scored >= LEAST_SCORED * finds.length
}

export function scoreRun(run: RunState<Eval>): Scores {
  const results = readResults(run)
  const { seats, provers } = run.input
  const plain = listPanels(seats.filter(({ name }) => !provers.includes(name)))
  const panels = scorePanels(plain, results).sort(
    (a, b) => shareFound(b) - shareFound(a) || cheapestFirst(a, b) || a.tokens - b.tokens,
  )
  const isFinished = Boolean(run.ending)
  const best = panels.find((panel) => isFinished && isReliable(panel) && panel.found > 0) ?? null
  const all = panels.reduce((largest, panel) => (panel.seats.length > largest.seats.length ? panel : largest))
  const models = panels.filter(({ seats }) => seats.length === 1)
  const several = panels.filter(({ seats }) => seats.length > 1)
  const twins = seats.filter(({ name }) => provers.includes(name)).map((seat) => [seat])
  const proving = scorePanels(twins, results).flatMap((twin) =>
    models.filter((model) => listModels(model)[0] === listModels(twin)[0]).map((model) => ({ model, twin })),
  )
  return { isFinished, results, proving, panels, models, several, all, best }
}

export function countTrials({ seats }: Panel, state: TrialResult["state"], { results }: Scores): number {
  return results.flat().filter((trial) => trial.state === state && seats.some(({ name }) => name === trial.seat)).length
}

/** The other models that this sample cannot tell from `model`. */
export function findAlike(model: Panel, { models }: Scores): Panel[] {
  const isAlike = ({ finds }: Panel): boolean => !findsMore(finds, model.finds) && !findsMore(model.finds, finds)
  return models.filter((other) => other !== model && isAlike(other))
}
