import { duration, plural, words } from "../base/text.ts"
import type { RunState } from "../log/fold.ts"
import { maskedIn, roundsOf } from "../log/fold.ts"
import { everySeat } from "../log/input.ts"
import { statusOf } from "../log/owner.ts"
import { spentOn } from "../log/usage.ts"
import { type Block, bullets, section } from "./blocks.ts"
import { finalFailures } from "./failures.ts"
import { cautionsOf, leadBlocks } from "./lead.ts"
import { brokenCitations, sawLines, webSources } from "./saw.ts"
import { attemptsOf, cost, failedTurns, seatAndModel, seatsOf } from "./totals.ts"
import { unfinishedBlocks } from "./unfinished.ts"
import type { ViewedRun } from "./view.ts"

export function isProvisional(state: ViewedRun): boolean {
  return failedTurns(state).length > 0
}

/** "consensus", "split (provisional)", "paused" and the like. */
export function statusText(state: ViewedRun): string {
  if (!state.ending) return statusOf(state)
  return words(state.ending.outcome) + (isProvisional(state) ? " (provisional)" : "")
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
  const { ending } = state
  const spent = spentOn(attemptsOf(state))
  const hasLead = ending && state.protocol.lead
  const stop = ending && ending.stop !== ending.outcome ? `, stopped by ${words(ending.stop)}` : ""
  const rounds = state.protocol.roundLimit && roundsOf(state) ? ` after ${plural(roundsOf(state), "round")}` : ""
  // After Ctrl-C a terminal shows only the end of a long result.
  const resume = state.pause?.reason === "stopped" && !state.imported ? ` · \`moot resume ${state.id}\`` : ""
  return [
    `Outcome: ${statusText(state)}${stop}${rounds}${resume}`,
    `Seats: ${seatsOf(state)
      .map((seat) => seatAndModel(state, seat))
      .join(", ")}`,
    ...(hasLead ? [] : cautionsOf(state)),
    ...sawLines(state),
    ...noticesOf(state),
    ...fallbacks(state),
    `Run: ${state.id}${state.parent ? `, forked from ${state.parent}` : ""}${state.foreign ? ", imported" : ""} · \`moot replay ${state.id}\``,
    ...state.annotations.flatMap(({ lines }) => lines),
    `Time: ${duration(state.activeMs)} · Tokens: ${spent.input} in, ${spent.output} out · Cost: ${cost(spent)}`,
  ]
}

function deadCitations(state: RunState): string[] {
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
    ...section("Citations that lead nowhere", bullets(deadCitations(state))),
    ...section("Web sources", bullets(webSources(state))),
    ...section("Failed seats", bullets(finalFailures(state))),
  ]
}

/** What every result closes with: who sat, what they saw, and what it cost. */
export const closingBlocks = (state: ViewedRun): Block[] => section("Run", bullets(facts(state)))
