import { oneLine, plural, words } from "../base/text.ts"
import type { Failure } from "../log/events.ts"
import type { RunState, Turn } from "../log/fold.ts"
import { failedTurns, modelName } from "./totals.ts"

/* Failures in plain words, each with what to mend. */

const OTHER_MODEL = "Try again, or seat another model."

const EXPLAINED: Record<Failure["kind"], [cause: string, remedy: string]> = {
  auth: [
    "The provider refused the login, or the account is out of credit",
    "Log in again with `/connect`, or check the account's balance.",
  ],
  rate_limit: ["The provider is limiting requests", "Wait a while, or give this model a `fallback`."],
  provider_error: ["The provider reported an error", OTHER_MODEL],
  timeout: ["No answer came in time", "Check that the provider is up, or raise `limits.turn_timeout_ms`."],
  empty: ["The reply was empty", OTHER_MODEL],
  truncated: [
    "The reply was cut off at the model's output limit",
    "Ask for less, or seat a model that can write more.",
  ],
  filtered: ["The provider's content filter blocked it", "Reword the question, or seat another model."],
  overflow: ["The prompt was too long for the model", "Attach less, or seat a model with a larger window."],
  cancelled: ["The request was cancelled", "Try again."],
  step_limit: ["The model kept calling tools, and gave no answer", OTHER_MODEL],
  unreadable: ["The reply was not in the form that was asked for, even after a reminder", OTHER_MODEL],
}

/** A few words, for a status line. */
export const failureLabel = ({ kind }: Failure): string => (kind === "auth" ? "login refused" : words(kind))

function explained(failure: Failure): string {
  const { kind, message } = failure
  const [cause, remedy] = EXPLAINED[kind]
  if (failure.needsOtherModel) return message
  return `${cause} (${kind}, ${oneLine(message).replace(/\.$/, "")}). ${remedy}`
}

function bySeat(state: RunState, failed: readonly Turn[]): string[] {
  return [...Map.groupBy(failed, ({ seat }) => seat)].flatMap(([seat, turns]) => {
    const last = turns.at(-1)
    const failure = last?.outcome?.ok === false ? last.outcome.failure : last?.attempts.at(-1)?.failure
    const asked = [...state.turns.values()].filter((turn) => turn.seat === seat).flatMap((turn) => turn.attempts)
    const models = new Set(asked.filter((attempt) => attempt.failure).map((attempt) => modelName(attempt.model)))
    const who = `${seat} (${[...models].join(", ")})`
    return failure ? [`${who} failed in ${plural(turns.length, "turn")}. ${explained(failure)}`] : []
  })
}

/** The seats that the run went on without. */
export const finalFailures = (state: RunState): string[] => bySeat(state, failedTurns(state))

const listOpenFailures = (state: RunState): Turn[] =>
  [...state.turns.values()].filter(({ outcome, attempts }) => !outcome && attempts.at(-1)?.failure)

/** The seats that a resume would ask again. */
export const openFailures = (state: RunState): string[] => bySeat(state, listOpenFailures(state))

export function needsOtherModel(state: RunState): boolean {
  return listOpenFailures(state).some(({ attempts }) => attempts.at(-1)?.failure?.needsOtherModel)
}
