import type { Run, TurnRequest } from "../../engine/index.ts"
import { allEnded, turnsThatRead } from "../../engine/index.ts"
import type { Ending, Failure } from "../../log/events.ts"
import type { Seat } from "../../log/input.ts"
import type { Finding } from "../review/findings/schema.ts"
import { askReviewers, reviewRequests } from "../review/reading.ts"
import type { ReviewInput } from "../review/schema.ts"
import { FORMAT, matchRequest, REPAIR } from "./judge.ts"
import type { Case, Eval, EvalInput, Trial } from "./schema.ts"
import { trialId } from "./schema.ts"

/**
 * The same requests that `moot review --commit` would send. No later turn has the same materials, so none are cached, and a review that the
 * spending limit had cut short would make its model look worse than it is.
 */
export function requestsFor(review: ReviewInput, seat: Seat): TurnRequest[] {
  return reviewRequests(review, seat).map((request) => ({ ...request, round: null, sharedChars: 0, readsInFull: true }))
}

async function findingsOf(run: Run<Eval>, id: string, review: ReviewInput, seat: Seat): Promise<Finding[] | null> {
  const parts = await askReviewers(run, review, `review/${id}`, requestsFor(review, seat), 0)
  const findings = parts.every(({ state }) => state === "whole") ? parts.flatMap((part) => part.findings) : null
  return (await run.step(`review/${id}`, () => ({ kind: "review", findings }))).findings
}

async function runTrial(run: Run<Eval>, input: EvalInput, bug: Case, number: number, trial: Trial): Promise<void> {
  const { earlier } = trial
  const id = trialId(number, trial.seat)
  const seat = input.seats.find(({ name }) => name === trial.seat)
  const findings = earlier?.review.findings ?? (seat && (await findingsOf(run, id, bug.review, seat)))
  if (!findings?.length || earlier?.match !== undefined) return
  // A judge that is down pauses the run, since no review can be scored without it. One odd reply does not.
  const tolerates = ({ kind }: Failure): boolean => ["unreadable", "truncated", "filtered"].includes(kind)
  const terms = { need: 1, tolerates, ask: REPAIR + FORMAT }
  await turnsThatRead(run, input, `match/${id}`, [matchRequest(input, bug, findings)], terms)
}

/** Every seat reviews every case alone, and the judge rules on each review as it comes. */
export async function evaluate(run: Run<Eval>, input: EvalInput): Promise<Ending> {
  await allEnded(
    input.cases.flatMap((bug, index) => bug.trials.map((trial) => runTrial(run, input, bug, index + 1, trial))),
  )
  return { outcome: "answered", stop: "answered", result: null }
}
