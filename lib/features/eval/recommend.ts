import { LIMITS } from "../../base/limits.ts"
import { cheapestFirst, isReliable, type Panel, type Scores } from "./scores.ts"
import { countBugsNeeded, testLoss } from "./statistics.ts"

/*
 * Which panel to seat. Each smaller panel is measured against all the models together, not against the best panel:
 * that one was picked for its luck on these very cases, and may itself be a single model.
 */

/** Of the bugs that all the models found together, the number that `panel` missed. */
interface Loss {
  panel: Panel
  missed: number
}

export type Recommendation =
  /** `panel` is the cheapest that is shown to lose little. */
  | ({ kind: "smaller" } & Loss)
  /** Every smaller panel is shown to lose too much. */
  | { kind: "all"; panel: Panel }
  /** `casesNeeded` is null where the largest eval would not tell. */
  | { kind: "unsure"; panel: null; closest: Loss; casesNeeded: number | null }
  | { kind: "unfinished" | "unscored" | "none_found" | "one_model"; panel: null }

/** The estimate is rough, so it is a round number. */
const CASES_STEP = 5

function estimateCases(missed: number, { found, finds }: Panel): number | null {
  const bugs = countBugsNeeded(missed, found, LIMITS.evalCases)
  const cases = CASES_STEP * Math.ceil((bugs * finds.length) / found / CASES_STEP)
  return cases <= LIMITS.evalCases ? cases : null
}

export function recommend({ isFinished, models, panels, all }: Scores): Recommendation {
  if (!isFinished) return { kind: "unfinished", panel: null }
  // An outage is no reason to unseat a model.
  if (!models.every(isReliable) || all.scored === 0) return { kind: "unscored", panel: null }
  if (all.found === 0) return { kind: "none_found", panel: null }

  const countMissed = ({ finds }: Panel): number => all.finds.filter((found, index) => found && !finds[index]).length
  const losses = panels
    .filter((panel) => panel !== all && isReliable(panel))
    .sort(cheapestFirst)
    .map((panel) => ({ panel, missed: countMissed(panel) }))
  const [closest] = losses.toSorted((a, b) => a.missed - b.missed)
  if (!closest) return { kind: "one_model", panel: null }

  const enough = losses.find(({ missed }) => testLoss(missed, all.found) === "small")
  if (enough) return { kind: "smaller", ...enough }
  if (testLoss(closest.missed, all.found) === "large") return { kind: "all", panel: all }
  return { kind: "unsure", panel: null, closest, casesNeeded: estimateCases(closest.missed, all) }
}
