import { Refusal } from "../../base/refusal.ts"
import { tokensOf } from "../../base/tokens.ts"
import { EXIT } from "../../commands/command.ts"
import type { ExpectedTurns, Protocol, Run, TurnRequest } from "../../engine/index.ts"
import { allEnded, turnsThatRead } from "../../engine/index.ts"
import type { Ending, Failure } from "../../log/events.ts"
import type { Seat } from "../../log/input.ts"
import { askReviewers, reviewRequests } from "../review/reading.ts"
import type { ReviewInput } from "../review/schema.ts"
import { matchRequest, REPAIR } from "./judge.ts"
import { type Case, EVAL, type Eval, type EvalInput, reviewFor, type Trial, trialKeys } from "./schema.ts"
import { isReliable, scoreRun } from "./scores.ts"
import { evalView } from "./view.ts"

/**
 * The same requests that `moot review --commit` would send. None is cached, since no later turn has the same materials.
 * None is cut short by the spending limit, which would make its model look worse than it is.
 */
export function buildReviewRequests(review: ReviewInput, seat: Seat): TurnRequest[] {
  return reviewRequests(review, seat).map((request) => ({ ...request, round: null, sharedChars: 0, readsInFull: true }))
}

async function runTrial(run: Run<Eval>, input: EvalInput, bug: Case, index: number, trial: Trial): Promise<void> {
  const { earlier } = trial
  const keys = trialKeys(index, trial.seat)
  const seat = input.seats.find(({ name }) => name === trial.seat)
  let findings = earlier?.review.findings ?? null
  if (seat && !earlier) {
    const review = reviewFor(input, bug, seat)
    const parts = await askReviewers(run, review, keys.review, buildReviewRequests(review, seat), 0)
    const read = parts.every(({ state }) => state === "whole") ? parts.flatMap((part) => part.findings) : null
    findings = (await run.step(keys.review, () => ({ kind: "review", findings: read }))).findings
  }
  if (!findings?.length || earlier?.match !== undefined) return
  // A judge that is down pauses the run, since no review can be scored without it. One odd reply does not.
  const tolerates = ({ kind }: Failure): boolean => ["unreadable", "truncated", "filtered"].includes(kind)
  await turnsThatRead(run, input, keys.match, [matchRequest(input, bug, findings)], { need: 1, tolerates, ask: REPAIR })
}

/** Every seat reviews every case alone, and the judge rules on each review as it comes. */
async function evaluate(run: Run<Eval>, input: EvalInput): Promise<Ending> {
  await allEnded(
    input.cases.flatMap((bug, index) => bug.trials.map((trial) => runTrial(run, input, bug, index, trial))),
  )
  return { outcome: "answered", stop: "answered", result: null }
}

function forecastTrial({ seats, judge, provers }: EvalInput, { review, fix }: Case, trial: Trial): ExpectedTurns[] {
  const { earlier } = trial
  const requests = seats
    .filter(({ name }) => name === trial.seat && !earlier)
    .flatMap((seat) => buildReviewRequests(reviewFor({ provers }, { review }, seat), seat))
  const reviews = requests.map(({ seat, prompt }): ExpectedTurns => {
    const tokens = tokensOf([review.instructions, ...prompt])
    return { seat, turns: [1, 1], tokens, isOpening: true }
  })
  // A review with no finding needs no ruling.
  const ruling: ExpectedTurns = { seat: judge, turns: [earlier ? 1 : 0, 1], tokens: tokensOf(fix.patch), replies: 1 }
  return earlier?.match === undefined ? [...reviews, ruling] : []
}

export const evalProtocol: Protocol<Eval> = {
  ...EVAL,
  ...evalView,
  flow: 1,
  settings: "review",
  run: evaluate,
  overrides: () => ({ isPast: true }),
  forecast: (input) => ({
    turns: input.cases.flatMap((bug) => bug.trials.flatMap((trial) => forecastTrial(input, bug, trial))),
  }),
  checkFork() {
    throw new Refusal(
      "An eval is not forked. Run `moot eval` again with other models or cases: it pays only for what is new.",
    )
  },
  exitCode: (run) => (scoreRun(run).models.some(isReliable) ? EXIT.ok : EXIT.incomplete),
}
