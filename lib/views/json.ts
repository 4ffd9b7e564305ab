import { FORMAT } from "../log/events.ts"
import { maskedIn, type RunState } from "../log/fold.ts"
import { statusOf } from "../log/owner.ts"
import { verdictOf, viewOf } from "./protocols.ts"
import { isProvisional, roundsOf } from "./result.ts"
import { attemptsOf, byModel, bySeat, failedTurns, modelsOf, type Totals, totalsOf } from "./stats.ts"

/** An unknown cost is null, never zero; `known_cost` is the part that has a price. */
export function costJson({ cost, priced }: Pick<Totals, "cost" | "priced">): object {
  return { cost: priced ? cost : null, known_cost: cost }
}

function spending({ input, cached, output, ...spent }: Totals): object {
  return { tokens: { input, cached, output }, ...costJson(spent) }
}

function totalsJson(totals: Totals): object {
  return { name: totals.name, answers: totals.answers, errors: totals.errors, ms: totals.ms, ...spending(totals) }
}

export function listingJson(state: RunState): object {
  return {
    id: state.id,
    kind: viewOf(state).kind,
    topic: state.input.topic,
    status: statusOf(state),
    outcome: state.ending?.outcome ?? null,
    provisional: isProvisional(state),
    started: new Date(state.createdAt).toISOString(),
    ms: state.activeMs,
    ...spending(totalsOf(state.id, attemptsOf(state))),
  }
}

export function summaryJson(state: RunState): object {
  return {
    ...listingJson(state),
    stop: state.ending?.stop ?? null,
    pause: state.pause,
    parent: state.parent,
    rounds: roundsOf(state),
    verdict: verdictOf(state),
    ...viewOf(state).json(),
    failed: [...new Set(failedTurns(state).map(({ seat }) => seat))],
    notices: state.input.notices,
    masked: maskedIn(state),
    seats: bySeat(state).map((totals) => ({ ...totalsJson(totals), model: modelsOf(state, totals.name) })),
    models: byModel(state).map(totalsJson),
  }
}

export function reportJson(state: RunState): object {
  return { format: FORMAT, ...summaryJson(state), input: state.input, turns: [...state.turns.values()] }
}
