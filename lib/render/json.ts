import { oneLine } from "../base/text.ts"
import { maskedIn, roundsOf } from "../log/fold.ts"
import { statusOf } from "../log/owner.ts"
import { FORMAT } from "../log/schema.ts"
import { listAllCommands } from "./commands.ts"
import { isProvisional } from "./result.ts"
import { brokenCitations, countSeen, webSources } from "./saw.ts"
import { titleOf } from "./title.ts"
import type { NamedTotals } from "./totals.ts"
import { attemptsOf, byModel, bySeat, describeSeatModels, failedTurns, type Totals, totalsOf } from "./totals.ts"
import { kindOf, type ViewedRun, verdictOf } from "./view.ts"

/** An unknown cost is null, never zero; `known_cost` is the part that has a price. */
export function costJson({ cost, priced }: Pick<Totals, "cost" | "priced">): object {
  return { cost: priced ? cost : null, known_cost: cost }
}

function spending({ input, cached, output, ...spent }: Totals): object {
  return { tokens: { input, cached, output }, ...costJson(spent) }
}

function totalsJson(totals: NamedTotals): object {
  return { name: totals.name, answers: totals.answers, errors: totals.errors, ms: totals.ms, ...spending(totals) }
}

export function listingJson(state: ViewedRun): object {
  return {
    id: state.id,
    kind: kindOf(state),
    topic: state.input.topic,
    title: oneLine(titleOf(state), 120),
    status: statusOf(state),
    outcome: state.ending?.outcome ?? null,
    provisional: isProvisional(state),
    ...Object.assign({}, ...state.annotations.map(({ json }) => json)),
    started: new Date(state.createdAt).toISOString(),
    ms: state.activeMs,
    ...spending(totalsOf(attemptsOf(state))),
  }
}

export function summaryJson(state: ViewedRun): object {
  return {
    ...listingJson(state),
    stop: state.ending?.stop ?? null,
    pause: state.pause && { reason: state.pause.reason, detail: state.pause.detail },
    parent: state.parent,
    rounds: roundsOf(state),
    verdict: verdictOf(state),
    failed: [...new Set(failedTurns(state).map(({ seat }) => seat))],
    saw: countSeen(state),
    broken_citations: brokenCitations(state),
    sources: webSources(state),
    ...(state.input.prove && { commands: listAllCommands(state) }),
    notices: [...state.input.notices, ...(state.protocol.notices?.(state) ?? [])],
    masked: maskedIn(state),
    seats: bySeat(state).map((totals) => ({ ...totalsJson(totals), model: describeSeatModels(state, totals.name) })),
    models: byModel(state).map(totalsJson),
    ...state.protocol.json?.(state),
  }
}

export function reportJson(state: ViewedRun): object {
  return { format: FORMAT, ...summaryJson(state), input: state.input, turns: [...state.turns.values()] }
}
