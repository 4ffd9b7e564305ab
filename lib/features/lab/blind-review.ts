import { letterAt, shortName } from "../../base/names.ts"
import type { Passage, Run, TurnRequest, TurnResult } from "../../engine/index.ts"
import { majorityOf, request, tagged, turnsThatRead } from "../../engine/index.ts"
import type { Seat } from "../../log/input.ts"
import { withoutSelfReference } from "../../replies/self-reference.ts"
import * as prompts from "./prompts.ts"
import { isComparable, ranked, type Score } from "./ranking.ts"
import { readScores, weighted } from "./read.ts"
import type { Lab, LabInput, LabPlan } from "./schema.ts"

/** What the judge is given: passages that may be compressed, and what follows them whole. */
export interface SeatsWork {
  passages: Passage[]
  closing: string[]
}

/** Letters go by a seeded shuffle, so that they say nothing of the authors. */
export function blindPlans(plans: readonly LabPlan[], seed: number): LabPlan[] {
  const names = plans.flatMap(({ model, author }) => [model, shortName(model), author.name])
  return plans
    .map((plan, index) => ({ plan, key: Bun.hash.xxHash32(String(index), seed) }))
    .sort((a, b) => a.key - b.key)
    .map(({ plan }, index) => ({
      ...plan,
      label: letterAt(index),
      text: withoutSelfReference(plan.text, names),
      reviews: [],
    }))
}

const tagPlan = ({ label, text }: LabPlan): Passage => tagged("plan", text, { letter: label })

function requestReview(
  input: LabInput,
  seat: Seat,
  plans: readonly LabPlan[],
  evidence: readonly string[],
): TurnRequest {
  const isJudge = seat === input.judge
  const labels = plans.map(({ label }) => label)
  const prompt = [...plans.flatMap(tagPlan), ...evidence, prompts.score(labels)]
  return request(input, seat, {
    phase: "scoring",
    round: isJudge ? null : input.combines ? 2 : 1,
    role: isJudge ? "judge" : "seat",
    access: "none",
    prompt,
    read: (reply) => readScores(reply, labels),
  })
}

/** Each reviewer gets the plans that its model did not write. Each starts at another, so that no plan is always first. */
export function reviewRequests(input: LabInput, evidence: readonly string[] = []): TurnRequest[] {
  let outsiders = 0
  return input.seats.flatMap((seat) => {
    const own = input.plans.findIndex(({ author }) => author.name === seat.name)
    const start = own < 0 ? outsiders++ % input.plans.length : own
    const plans = [...input.plans.slice(start), ...input.plans.slice(0, start)].filter(
      ({ author, model }) => author.name !== seat.name && model !== seat.models[0].id,
    )
    return plans.length ? [requestReview(input, seat, plans, evidence)] : []
  })
}

/** The judge scores twice, the second time in reverse, since judges favour a position. */
export function judgeRequests(input: LabInput, evidence: readonly string[] = []): TurnRequest[] {
  return [input.plans, input.plans.toReversed()].map((plans, index) => ({
    ...requestReview(input, input.judge, plans, evidence),
    id: String(index + 1),
  }))
}

function listScores(results: readonly TurnResult<Lab>[]): (Score & { model: string; comment: string })[] {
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

export async function blindReview(run: Run<Lab>, input: LabInput, evidence: string[]): Promise<SeatsWork> {
  const labels = input.plans.map(({ label }) => label)
  const ask = prompts.REPAIR
  const requests = reviewRequests(input, evidence)
  const need = Math.min(requests.length, majorityOf(requests.length))
  const reviews = await turnsThatRead(run, input, "review", requests, { need, ask })
  // A fallback that stood in for a reviewer may have written one of the plans.
  const byPeers = listScores(reviews).filter(
    ({ plan, model }) => input.plans.find(({ label }) => label === plan)?.model !== model,
  )
  const byJudge = labels.length === 2 || !isComparable(byPeers, labels)
  const judged = byJudge
    ? listScores(await turnsThatRead(run, input, "scores", judgeRequests(input, evidence), { need: 2, ask }))
    : []

  const { ranks } = await run.step("ranking/1", () => ({
    kind: "ranking",
    byJudge,
    ranks: ranked(byJudge ? judged : byPeers),
  }))
  const isTied = (rank: number): boolean => ranks.filter((other) => other.rank === rank).length > 1
  const ranking = ranks
    .map(
      ({ rank, plan, score }) =>
        `${rank}. Plan ${plan}: ${score.toFixed(1)}${isTied(rank) ? " (a tie: the gap is too small to tell)" : ""}`,
    )
    .join("\n")
  const peers = [...new Set(byPeers.map(({ reviewer }) => reviewer))]
  const orders = [...new Set(judged.map(({ reviewer }) => reviewer))]
  const lastReviewer = peers.length + 1
  const comments = [
    ...byPeers.map(({ plan, comment, reviewer }) =>
      tagged("review", comment, { of: plan, by: `Reviewer ${peers.indexOf(reviewer) + 1}` }),
    ),
    ...judged.map(({ plan, comment, reviewer }) =>
      tagged("review", comment, {
        of: plan,
        by: `Reviewer ${lastReviewer}`,
        order: `${orders.indexOf(reviewer) + 1} of 2`,
      }),
    ),
  ]
  const twoOrders = judged.length ? [prompts.twoOrders(lastReviewer)] : []
  // Reviews go first, so that they are compressed before any plan is.
  return {
    passages: [...comments, ...input.plans.map(tagPlan)],
    closing: [...evidence, ...twoOrders, ...tagged("ranking", ranking)],
  }
}
