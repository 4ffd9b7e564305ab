import { words } from "../../base/text.ts"
import type { RunState, Turn } from "../../log/fold.ts"
import { isKind } from "../../log/fold.ts"
import { totalsOf } from "../../render/totals.ts"
import type { Finding } from "../review/findings/schema.ts"
import type { Eval, Reviewed, Trial } from "./schema.ts"
import { trialId } from "./schema.ts"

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

function reviewedIn(turns: readonly Turn[], findings: Finding[]): Reviewed {
  const { cost, priced, input, output } = totalsOf(
    "",
    turns.flatMap(({ attempts }) => attempts),
  )
  // The parts of a large diff are read side by side, and a repair comes after its part.
  const parts = [...Map.groupBy(turns, ({ key, repairs }) => repairs ?? key).values()]
  const times = parts.map(
    (part) =>
      totalsOf(
        "",
        part.flatMap(({ attempts }) => attempts),
      ).ms,
  )
  return { findings, cost, priced, tokens: input + output, ms: Math.max(0, ...times) }
}

function failureIn(turns: readonly Turn[]): string {
  const [failure] = turns.flatMap(({ outcome }) => (outcome?.ok === false ? [outcome.failure] : []))
  return failure ? `${words(failure.kind)}, ${failure.message}` : "part of the reply could not be read"
}

function resultOf(run: RunState<Eval>, turnsOf: (step: string) => Turn<Eval>[], id: string, trial: Trial): TrialResult {
  const { earlier } = trial
  const [reviewing, matching] = [turnsOf(`review/${id}`), turnsOf(`match/${id}`)]
  const findings = run.decisions.get(`review/${id}`)?.findings
  const review = earlier?.review ?? (findings ? reviewedIn(reviewing, findings) : null)
  const unscored = { ...trial, review, match: undefined, remark: "" }
  if (findings === null) return { ...unscored, state: "review_failed", remark: failureIn(reviewing) }
  if (!review) return { ...unscored, state: "open" }

  const ruling = matching.at(-1)?.outcome
  if (ruling?.ok === false) return { ...unscored, state: "judge_failed", remark: failureIn(matching) }
  const ruled = ruling && isKind(ruling.reading, "match") ? ruling.reading.finding : earlier?.match
  const match = review.findings.length ? ruled : null
  if (match === undefined) return { ...unscored, state: "open" }
  return { ...unscored, match, state: match === null ? "missed" : "found", remark: ruling?.text ?? "" }
}

/** For each case, its trials in the order of the seats. */
export function resultsOf(run: RunState<Eval>): TrialResult[][] {
  const steps = Map.groupBy(run.turns.values(), ({ batch, repairs = "" }) => run.turns.get(repairs)?.batch ?? batch)
  return run.input.cases.map(({ trials }, index) =>
    trials.map((trial) => resultOf(run, (step) => steps.get(step) ?? [], trialId(index + 1, trial.seat), trial)),
  )
}

export function isScored({ state }: TrialResult): boolean {
  return state === "found" || state === "missed"
}
