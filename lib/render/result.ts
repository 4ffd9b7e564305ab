import { duration, plural, words } from "../base/text.ts"
import type { RunState } from "../log/fold.ts"
import { maskedIn, roundsOf } from "../log/fold.ts"
import { everySeat } from "../log/input.ts"
import { statusOf } from "../log/owner.ts"
import { spentOn } from "../log/usage.ts"
import { type Block, bullets, line, section } from "./blocks.ts"
import { brokenCitations, sawLines, webSources } from "./saw.ts"
import { attemptsOf, cost, failedTurns, modelName, modelsOf } from "./totals.ts"
import type { ViewedRun } from "./view.ts"

export function isProvisional(state: ViewedRun): boolean {
  return failedTurns(state).length > 0
}

/** "consensus", "split (provisional)", "paused" and the like. */
export function statusText(state: ViewedRun): string {
  if (!state.ending) return statusOf(state)
  return words(state.ending.outcome) + (isProvisional(state) ? " (provisional)" : "")
}

/** A failure that says this is not answered with the advice to resume. */
export const NO_RESUME = "Only another model can help."

function unfinished(state: ViewedRun): Block[] {
  if (state.ending) return []
  if (statusOf(state) === "running") return section("Running", line(`Stop it with \`/moot stop ${state.id}\`.`))
  const verb = state.imported ? "fork" : "resume"
  return section(
    "Paused",
    line(state.pause?.detail ?? "The process that ran it has ended."),
    ...(state.pause?.detail.includes(NO_RESUME)
      ? []
      : [
          line(
            `Recorded turns are kept. Continue with \`/moot ${verb} ${state.id}\`, or \`moot ${verb} ${state.id}\` in a shell.`,
          ),
        ]),
    ...(state.pause?.reason === "limit"
      ? [line("Only the user can lift a spending pause. A resume grants the same allowance again.")]
      : []),
    ...(state.pause?.reason === "no_quorum"
      ? [line(`If a model stays down, seat another with \`/moot fork ${state.id} --seat <seat>=<provider/model>\`.`)]
      : []),
  )
}

function failures(state: ViewedRun): string[] {
  return [...Map.groupBy(failedTurns(state), (turn) => turn.seat)].flatMap(([seat, turns]) => {
    const outcome = turns.at(-1)?.outcome
    if (!outcome || outcome.ok) return []
    const asked = [...state.turns.values()].filter((turn) => turn.seat === seat).flatMap((turn) => turn.attempts)
    const models = [
      ...new Set(asked.filter((attempt) => attempt.failure).map((attempt) => modelName(attempt.model))),
    ].join(", ")
    return [
      `${seat} (${models}) failed in ${plural(turns.length, "turn")}: ${words(outcome.failure.kind)}, ${outcome.failure.message}`,
    ]
  })
}

function fallbacks(state: ViewedRun): string[] {
  const said = [...state.turns.values()].flatMap(({ seat, outcome }) => {
    const own = everySeat(state.input).find(({ name }) => name === seat)?.models
    const stoodIn = outcome?.ok && own?.slice(1).some(({ id }) => id === outcome.model.id)
    return stoodIn ? [`${outcome.model.id} answered for ${seat}, as the fallback of ${own?.[0].id}.`] : []
  })
  return [...new Set(said)]
}

export function noticesOf(state: RunState): string[] {
  const masked = maskedIn(state)
  return [
    ...state.input.notices,
    ...(masked ? [`${plural(masked, "credential")} ${masked === 1 ? "was" : "were"} masked.`] : []),
  ]
}

function facts(state: ViewedRun): string[] {
  const { ending, input } = state
  const spent = spentOn(attemptsOf(state))
  const seats = [
    ...new Set([...input.seats.map(({ name }) => name), ...[...state.turns.values()].map(({ seat }) => seat)]),
  ]
  const models = new Set(seats.map((seat) => modelsOf(state, seat)))
  const stop = ending && ending.stop !== ending.outcome ? `, stopped by ${words(ending.stop)}` : ""
  const rounds = state.protocol.roundLimit && roundsOf(state) ? ` after ${plural(roundsOf(state), "round")}` : ""
  return [
    `Outcome: ${statusText(state)}${stop}${rounds}`,
    `Seats: ${seats.map((seat) => `${seat} (${modelsOf(state, seat)})`).join(", ")}`,
    ...(models.size === 1 && seats.length > 1
      ? ["One model held every seat, so its views are not independent. Set `models` to seat others."]
      : []),
    ...sawLines(state),
    ...noticesOf(state),
    ...fallbacks(state),
    `Time: ${duration(state.activeMs)} · Tokens: ${spent.input} in, ${spent.output} out · Cost: ${cost(spent)}`,
    `Run: ${state.id}${state.parent ? `, forked from ${state.parent}` : ""}${state.foreign ? ", imported" : ""} · \`moot replay ${state.id}\``,
    ...(input.follows ? [`It follows up run ${input.follows}.`] : []),
    ...(state.followedBy?.length ? [`Followed up by: ${state.followedBy.join(", ")}`] : []),
    ...(ending ? [`Ask the same seats more: \`moot followup --run ${state.id} <question>\``] : []),
  ]
}

/** A run's result: the verdict first, then how it came about. */
export function resultBlocks(state: ViewedRun, brief = false): Block[] {
  return [
    ...unfinished(state),
    ...state.protocol.blocks(state, brief),
    ...section(
      "Citations that lead nowhere",
      bullets(brokenCitations(state).map(({ seat, place, fault }) => `${place}, cited by ${seat}: ${fault}`)),
    ),
    ...section("Web sources", bullets(webSources(state))),
    ...section("Failed seats", bullets(failures(state))),
    ...section("Run", bullets(facts(state))),
  ]
}
