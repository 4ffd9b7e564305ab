import type { RunState } from "../../log/fold.ts"
import { costJson } from "../../render/json.ts"
import { modelName } from "../../render/totals.ts"
import type { Panel } from "./panels.ts"
import type { Case, Eval } from "./schema.ts"
import { alikeTo, modelsIn, scoresOf } from "./scores.ts"
import { interval } from "./statistics.ts"

export function caseJson({ fix, guilty }: Case): object {
  return { fix: fix.id, fix_subject: fix.subject, guilty: guilty.id, guilty_subject: guilty.subject }
}

function figuresJson(panel: Panel): object {
  const { found, foundByTwo, scored } = panel
  return {
    found,
    scored,
    interval: interval(found, scored),
    found_by_two: foundByTwo,
    interval_by_two: interval(foundByTwo, scored),
    other_blocking: panel.otherBlocking,
    ...costJson(panel),
    seconds: panel.ms / 1000,
  }
}

export function evalJson(run: RunState<Eval>): object {
  const scores = scoresOf(run)
  const { results, panels, models, choice } = scores
  const modelOf = new Map(run.input.seats.map((seat) => [seat.name, modelName(seat.models[0])]))
  const failuresOf = ({ seats }: Panel): number =>
    results.flat().filter(({ seat, state }) => seat === seats[0]?.name && state === "review_failed").length
  return {
    cases: run.input.cases.map((bug, index) => ({
      ...caseJson(bug),
      reviews: results[index]?.map(({ seat, state, review, match, earlier }) => ({
        model: modelOf.get(seat),
        state,
        match: match ?? null,
        findings: review?.findings ?? null,
        from_run: earlier?.run ?? null,
      })),
    })),
    models: models.map((model) => ({
      model: modelsIn(model)[0],
      ...figuresJson(model),
      failed: failuresOf(model),
      alike: alikeTo(model, scores).flatMap(modelsIn),
    })),
    panels: panels.map((panel) => ({ models: modelsIn(panel), ...figuresJson(panel) })),
    best: choice && modelsIn(choice.best),
    recommended: choice && modelsIn(choice.recommended),
  }
}
