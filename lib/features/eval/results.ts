import { words } from "../../base/text.ts"
import type { TurnId } from "../../log/events.ts"
import { isKind, type RunState, type Turn } from "../../log/fold.ts"
import { type Totals, totalsOf } from "../../render/totals.ts"
import type { Finding } from "../review/findings/schema.ts"
import { type Eval, type Reviewed, type Trial, trialKeys } from "./schema.ts"

/* What became of each trial, from the run's turns or from those of the run that paid for it. */

export interface TrialResult extends Trial {
  /** Only "found" and "missed" are scored. */
  state: "found" | "missed" | "review_failed" | "judge_failed" | "open"
  review: Reviewed | null
  /** Undefined until the judge has ruled. */
  match: number | null | undefined
  /** The judge's reply, or the cause of a failure. */
  remark: string
}

function sumAttempts(turns: readonly Turn[]): Totals {
  const attempts = turns.flatMap((turn) => turn.attempts)
  return totalsOf(attempts)
}

function measureReview(turns: readonly Turn[], findings: Finding[]): Reviewed {
  const { cost, priced, input, output } = sumAttempts(turns)
  // The parts of a large diff are read side by side, and a repair comes after its part.
  const parts = [...Map.groupBy(turns, ({ key, repairs }) => repairs ?? key).values()]
  const ms = Math.max(0, ...parts.map((part) => sumAttempts(part).ms))
  return { findings, cost, priced, tokens: input + output, ms }
}

function describeFailure(turns: readonly Turn[]): string {
  const [failure] = turns.flatMap(({ outcome }) => (outcome?.ok === false ? [outcome.failure] : []))
  return failure ? `${words(failure.kind)}, ${failure.message}` : "part of the reply could not be read"
}

function readTrial(run: RunState<Eval>, batches: Map<string, Turn<Eval>[]>, index: number, trial: Trial): TrialResult {
  const { earlier } = trial
  const keys = trialKeys(index, trial.seat)
  const [reviewing, matching] = [batches.get(keys.review) ?? [], batches.get(keys.match) ?? []]
  const findings = run.decisions.get(keys.review)?.findings
  const review = earlier?.review ?? (findings ? measureReview(reviewing, findings) : null)
  const unscored = { ...trial, review, match: undefined, remark: "" }
  if (findings === null) return { ...unscored, state: "review_failed", remark: describeFailure(reviewing) }
  if (!review) return { ...unscored, state: "open" }

  const ruling = matching.at(-1)?.outcome
  if (ruling?.ok === false) return { ...unscored, state: "judge_failed", remark: describeFailure(matching) }
  const ruled = ruling && isKind(ruling.reading, "match") ? ruling.reading.finding : earlier?.match
  const match = review.findings.length ? ruled : null
  if (match === undefined) return { ...unscored, state: "open" }
  return { ...unscored, match, state: match === null ? "missed" : "found", remark: ruling?.text ?? "" }
}

/** A repair counts under the batch of the turn that it mends. */
export function findBatch({ turns }: RunState, { batch, repairs = "" }: TurnId): string {
  return turns.get(repairs)?.batch ?? batch
}

/** For each case, its trials in the order of the seats. */
export function readResults(run: RunState<Eval>): TrialResult[][] {
  const batches = Map.groupBy(run.turns.values(), (turn) => findBatch(run, turn))
  return run.input.cases.map(({ trials }, index) => trials.map((trial) => readTrial(run, batches, index, trial)))
}
