import type { RunState } from "../../log/fold.ts"
import { costJson } from "../../render/json.ts"
import { modelName } from "../../render/totals.ts"
import { recommend } from "./recommend.ts"
import type { Case, Eval } from "./schema.ts"
import { countTrials, findAlike, listModels, type Panel, scoreRun } from "./scores.ts"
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
  const scores = scoreRun(run)
  const { results, panels, models, best } = scores
  const advice = recommend(scores)
  const modelBySeat = new Map(run.input.seats.map((seat) => [seat.name, modelName(seat.models[0])]))
  return {
    cases: run.input.cases.map((bug, index) => ({
      ...caseJson(bug),
      reviews: results[index]?.map(({ seat, state, review, match, earlier }) => ({
        model: modelBySeat.get(seat),
        prove: run.input.provers.includes(seat),
        state,
        match: match ?? null,
        findings: review?.findings ?? null,
        from_run: earlier?.run ?? null,
      })),
    })),
    models: models.map((model) => ({
      model: listModels(model)[0],
      ...figuresJson(model),
      failed: countTrials(model, "review_failed", scores),
      alike: findAlike(model, scores).flatMap(listModels),
    })),
    with_prove: scores.proving.map(({ twin }) => ({
      model: listModels(twin)[0],
      ...figuresJson(twin),
      failed: countTrials(twin, "review_failed", scores),
    })),
    panels: panels.map((panel) => ({ models: listModels(panel), ...figuresJson(panel) })),
    best: best && listModels(best),
    recommended: advice.panel && listModels(advice.panel),
    cases_needed: advice.kind === "unsure" ? advice.casesNeeded : null,
  }
}
