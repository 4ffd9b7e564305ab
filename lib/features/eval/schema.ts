import * as v from "valibot"
import type { PayloadsOf } from "../../engine/index.ts"
import type { Seat } from "../../log/input.ts"
import { Count, inputFields } from "../../log/input.ts"
import { Finding, Findings } from "../review/findings/schema.ts"
import { REVIEW } from "../review/schema.ts"

const Commit = v.object({ id: v.string(), subject: v.string() })

/** One model's whole review of one commit, and what it cost. */
const Reviewed = v.object({
  findings: v.array(Finding),
  cost: v.number(),
  priced: v.boolean(),
  tokens: Count,
  ms: Count,
})
export type Reviewed = v.InferOutput<typeof Reviewed>

/** The number of the finding that names the bug, from 1. Null is none. */
const MatchedNumber = v.nullable(Count)

/** One seat on one case. Trials with the same key asked the same model the same thing. */
const Trial = v.object({
  seat: v.string(),
  reviewKey: v.string(),
  matchKey: v.string(),
  /** What an earlier run has paid for. Without `match`, another judge ruled on it, or none. */
  earlier: v.optional(v.object({ run: v.string(), review: Reviewed, match: v.optional(MatchedNumber) })),
})
export type Trial = v.InferOutput<typeof Trial>

const Case = v.object({
  guilty: Commit,
  /** Only the judge sees the fix. */
  fix: v.object({ ...Commit.entries, message: v.string(), patch: v.string() }),
  /** All that the reviewers get. */
  review: REVIEW.input,
  trials: v.array(Trial),
})
export type Case = v.InferOutput<typeof Case>

const EvalInput = v.object({
  ...inputFields,
  cases: v.array(Case),
  /** The seats that may run code. Each has a twin on the same model that may not. */
  provers: v.optional(v.array(v.string()), []),
})
export type EvalInput = v.InferOutput<typeof EvalInput>

const Match = v.object({ kind: v.literal("match"), finding: MatchedNumber })
export type Match = v.InferOutput<typeof Match>

/** Null is a review that failed, or could not be read whole. */
const ReviewRead = v.object({ kind: v.literal("review"), findings: v.nullable(v.array(Finding)) })

export const EVAL = {
  name: "eval",
  input: EvalInput,
  reading: v.variant("kind", [Findings, Match]),
  decision: ReviewRead,
}
export type Eval = PayloadsOf<typeof EVAL>

/** The keys of a trial's two batches of turns. The review's is also the key of its decision. */
export function trialKeys(caseIndex: number, seat: string): { review: `review/${string}`; match: string } {
  return { review: `review/${caseIndex + 1}/${seat}`, match: `match/${caseIndex + 1}/${seat}` }
}

/** What one seat gets of a case. */
export function reviewFor(
  { provers }: Pick<EvalInput, "provers">,
  { review }: Pick<Case, "review">,
  seat: Seat,
): Case["review"] {
  return provers.includes(seat.name) ? { ...review, prove: true } : review
}
