import { oneLine, plural, words } from "../base/text.ts"
import type { Failure } from "../log/events.ts"
import type { RunState, Turn } from "../log/fold.ts"
import { statusOf } from "../log/owner.ts"
import { type Block, bullets, line, section } from "./blocks.ts"
import { listSeatAttempts, modelName } from "./totals.ts"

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

function explainFailure(failure: Failure): string {
  const { kind, message } = failure
  const [cause, remedy] = EXPLAINED[kind]
  if (failure.needsOtherModel) return message
  return `${cause} (${kind}, ${oneLine(message).replace(/\.$/, "")}). ${remedy}`
}

/** One line for each seat that has a turn among `failed`. */
export function describeFailures(state: RunState, failed: readonly Turn[]): string[] {
  return [...Map.groupBy(failed, ({ seat }) => seat)].flatMap(([seat, turns]) => {
    const last = turns.at(-1)
    const failure = last?.outcome?.ok === false ? last.outcome.failure : last?.attempts.at(-1)?.failure
    const asked = listSeatAttempts(state, seat)
    const models = new Set(asked.filter((attempt) => attempt.failure).map((attempt) => modelName(attempt.model)))
    const who = `${seat} (${[...models].join(", ")})`
    return failure ? [`${who} failed in ${plural(turns.length, "turn")}. ${explainFailure(failure)}`] : []
  })
}

/** The failed turns that paused a run. They are not final, since a resume asks them again. */
export function listPausingTurns({ pause, turns }: RunState): Turn[] {
  if (pause?.reason !== "no_quorum") return []
  return [...turns.values()].filter(({ outcome, attempts }) => !outcome && attempts.at(-1)?.failure)
}

/** What stands in the verdict's place in a run that has not finished: why, what to mend, and how to go on. */
export function unfinishedBlocks(state: RunState): Block[] {
  const { id, ending, pause, imported } = state
  if (ending) return []
  if (statusOf(state) === "running") return section("Running", line(`Stop it with \`/moot stop ${id}\`.`))
  const detail = pause?.detail ?? "The process that ran it has ended."
  const openTurns = listPausingTurns(state)
  const failures = describeFailures(state, openTurns)
  const needsOtherModel = openTurns.some(({ attempts }) => attempts.at(-1)?.failure?.needsOtherModel)
  const cause = (failures.length > 0 && pause?.summary) || detail
  const verb = imported ? "fork" : "resume"
  const next = [
    !(failures.length && needsOtherModel) &&
      `Recorded turns are kept. ${failures.length ? "Once that is mended, continue" : "Continue"} with \`/moot ${verb} ${id}\`, or \`moot ${verb} ${id}\` in a shell.`,
    pause?.reason === "limit" && "Only the user can lift a spending pause. A resume grants the same allowance again.",
    pause?.reason === "no_quorum" &&
      `If a model stays down, seat another with \`/moot fork ${id} --seat <seat>=<provider/model>\`.`,
  ]
  return section("Paused", line(cause), bullets(failures), ...next.flatMap((text) => (text ? line(text) : [])))
}
