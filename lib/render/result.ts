import { duration, plural, words } from "../base/text.ts"
import { maskedIn, type RunState, roundsOf } from "../log/fold.ts"
import { statusOf } from "../log/owner.ts"
import { spentOn } from "../log/usage.ts"
import { type Block, bullets, section } from "./blocks.ts"
import { describeFailures, unfinishedBlocks } from "./failures.ts"
import { leadBlocks, listCautions } from "./lead.ts"
import { brokenCitations, sawLines, webSources } from "./saw.ts"
import { attemptsOf, cost, failedTurns, listSeatModels, listSeatNames, seatAndModel } from "./totals.ts"
import type { ViewedRun } from "./view.ts"

export function isProvisional(state: ViewedRun): boolean {
  return failedTurns(state).length > 0
}

/** "consensus", "split (provisional)", "paused" and the like. */
export function statusText(state: ViewedRun): string {
  if (!state.ending) return statusOf(state)
  return words(state.ending.outcome) + (isProvisional(state) ? " (provisional)" : "")
}

function describeFallbacks(state: ViewedRun): string[] {
  const said = [...state.turns.values()].flatMap(({ seat, outcome }) => {
    const [own, ...fallbacks] = listSeatModels(state, seat)
    const stoodIn = outcome?.ok && fallbacks.some(({ id }) => id === outcome.model.id)
    return stoodIn ? [`${outcome.model.id} answered for ${seat}, as the fallback of ${own?.id}.`] : []
  })
  return [...new Set(said)]
}

export function noticesOf(state: ViewedRun): string[] {
  const masked = maskedIn(state)
  return [
    ...state.input.notices,
    ...(state.protocol.notices?.(state) ?? []),
    ...(masked ? [`${plural(masked, "credential")} ${masked === 1 ? "was" : "were"} masked.`] : []),
  ]
}

function listRunFacts(state: ViewedRun): string[] {
  const { ending } = state
  const spent = spentOn(attemptsOf(state))
  const seats = listSeatNames(state).map((seat) => seatAndModel(state, seat))
  const hasLead = ending && state.protocol.lead
  const stop = ending && ending.stop !== ending.outcome ? `, stopped by ${words(ending.stop)}` : ""
  const rounds = state.protocol.roundLimit && roundsOf(state) ? ` after ${plural(roundsOf(state), "round")}` : ""
  // After Ctrl-C a terminal shows only the end of a long result.
  const resume = state.pause?.reason === "stopped" && !state.imported ? ` · \`moot resume ${state.id}\`` : ""
  return [
    `Outcome: ${statusText(state)}${stop}${rounds}${resume}`,
    `Seats: ${seats.join(", ")}`,
    ...(hasLead ? [] : listCautions(state)),
    ...sawLines(state),
    ...noticesOf(state),
    ...describeFallbacks(state),
    `Run: ${state.id}${state.parent ? `, forked from ${state.parent}` : ""}${state.foreign ? ", imported" : ""} · \`moot replay ${state.id}\``,
    ...state.annotations.flatMap(({ lines }) => lines),
    `Time: ${duration(state.activeMs)} · Tokens: ${spent.input} in, ${spent.output} out · Cost: ${cost(spent)}`,
  ]
}

function describeBrokenCitations(state: RunState): string[] {
  return [...Map.groupBy(brokenCitations(state), ({ place }) => place)].map(
    ([place, cited]) => `${place}, cited by ${cited.map(({ seat }) => seat).join(", ")}: ${cited[0]?.fault}`,
  )
}

/** The verdict first, then how it came about. */
export function outcomeBlocks(state: ViewedRun, brief = false): Block[] {
  return [
    ...unfinishedBlocks(state),
    ...leadBlocks(state),
    ...state.protocol.blocks(state, brief),
    ...section("Citations that lead nowhere", bullets(describeBrokenCitations(state))),
    ...section("Web sources", bullets(webSources(state))),
    ...section("Failed seats", bullets(describeFailures(state, failedTurns(state)))),
  ]
}

/** What every result closes with: who sat, what they saw, and what it cost. */
export const closingBlocks = (state: ViewedRun): Block[] => section("Run", bullets(listRunFacts(state)))
