import type { Passage, Run, TurnRequest, TurnResult } from "../../engine/index.ts"
import { majorityOf, request, tagged, turnsThatRead } from "../../engine/index.ts"
import type { Seat } from "../../log/input.ts"
import { rotated } from "./anonymity.ts"
import * as prompts from "./prompts.ts"
import type { Score } from "./ranking.ts"
import { isComparable, ranked } from "./ranking.ts"
import { readScores, weighted } from "./read.ts"
import type { Lab, LabInput, LabPlan } from "./schema.ts"

const shown = ({ label, text }: LabPlan): Passage => tagged("plan", text, { letter: label })

function reviewOf(input: LabInput, seat: Seat, plans: readonly LabPlan[], evidence: readonly string[]): TurnRequest {
  const isJudge = seat === input.judge
  const labels = plans.map(({ label }) => label)
  const prompt = [...plans.flatMap(shown), ...evidence, prompts.score(labels)]
  return request(input, seat, {
    phase: "scoring",
    round: isJudge ? null : input.combines ? 2 : 1,
    role: isJudge ? "judge" : "seat",
    access: "none",
    prompt,
    read: (reply) => readScores(reply, labels),
  })
}

/** Each reviewer gets the plans that its model did not write, starting from a place of its own. */
export function reviewRequests(input: LabInput, evidence: readonly string[] = []): TurnRequest[] {
  let outsiders = 0
  return input.seats.flatMap((seat) => {
    const own = input.plans.findIndex(({ author }) => author.name === seat.name)
    const plans = rotated(input.plans, own < 0 ? outsiders++ : own).filter(
      ({ author, model }) => author.name !== seat.name && model !== seat.models[0].id,
    )
    return plans.length ? [reviewOf(input, seat, plans, evidence)] : []
  })
}

/** The judge scores twice, the second time in reverse, since judges favour a position. */
export function judgeRequests(input: LabInput, evidence: readonly string[] = []): TurnRequest[] {
  return [input.plans, input.plans.toReversed()].map((plans, index) => ({
    ...reviewOf(input, input.judge, plans, evidence),
    id: String(index + 1),
  }))
}

function scoresOf(results: readonly TurnResult<Lab>[]): (Score & { model: string; comment: string })[] {
  return results.flatMap((result) =>
    result.ok && result.reading
      ? result.reading.plans.map(({ label, marks, comment }) => ({
          reviewer: result.key,
          model: result.model.id,
          plan: label,
          total: weighted(marks),
          comment,
        }))
      : [],
  )
}

export async function blindReview(
  run: Run<Lab>,
  input: LabInput,
  evidence: string[],
): Promise<{ passages: Passage[]; closing: string[] }> {
  const labels = input.plans.map(({ label }) => label)
  const ask = prompts.REPAIR
  const requests = reviewRequests(input, evidence)
  const reviews = await turnsThatRead(run, input, "review", requests, {
    need: Math.min(requests.length, majorityOf(requests.length)),
    ask,
  })
  // A fallback that stood in for a reviewer may have written one of the plans.
  const byPeers = scoresOf(reviews).filter(
    ({ plan, model }) => input.plans.find(({ label }) => label === plan)?.model !== model,
  )
  const byJudge = labels.length === 2 || !isComparable(byPeers, labels)
  const judged = byJudge
    ? scoresOf(await turnsThatRead(run, input, "scores", judgeRequests(input, evidence), { need: 2, ask }))
    : []

  const { ranks } = await run.step("ranking/1", () => ({
    kind: "ranking",
    byJudge,
    ranks: ranked(byJudge ? judged : byPeers),
  }))
  const ranking = ranks.map(({ rank, plan, score }) => `${rank}. Plan ${plan}: ${score.toFixed(1)}`).join("\n")
  const placeIn = (scores: readonly Score[], reviewer: string): number =>
    [...new Set(scores.map((score) => score.reviewer))].indexOf(reviewer) + 1
  const lastReviewer = new Set(byPeers.map(({ reviewer }) => reviewer)).size + 1
  const comments = [
    ...byPeers.map(({ plan, comment, reviewer }) =>
      tagged("review", comment, { of: plan, by: `Reviewer ${placeIn(byPeers, reviewer)}` }),
    ),
    ...judged.map(({ plan, comment, reviewer }) =>
      tagged("review", comment, {
        of: plan,
        by: `Reviewer ${lastReviewer}`,
        order: `${placeIn(judged, reviewer)} of 2`,
      }),
    ),
  ]
  const twoOrders = judged.length ? [prompts.twoOrders(lastReviewer)] : []
  // Reviews go first, so that they are compressed before any plan is.
  return {
    passages: [...comments, ...input.plans.map(shown)],
    closing: [...evidence, ...twoOrders, ...tagged("ranking", ranking)],
  }
}
