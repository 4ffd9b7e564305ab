import { FORMAT } from "../log/events.ts"
import { type RunState, textOf } from "../log/fold.ts"
import { statusOf } from "../log/owner.ts"
import { withoutThinking } from "../rules/speech.ts"
import { tally } from "../rules/tally.ts"
import { dissentOf, pollsOf } from "./discussion.ts"
import { isProvisional, kindOf, roundsOf } from "./result.ts"
import { attemptsOf, byModel, bySeat, failedTurns, modelsOf, type Totals, totalsOf } from "./stats.ts"

/** An unknown cost is null, never zero; `known_cost` is the part that has a price. */
function spending({ input, cached, output, cost, priced }: Totals): object {
  return { tokens: { input, cached, output }, cost: priced ? cost : null, known_cost: cost }
}

function totalsJson(totals: Totals): object {
  return { name: totals.name, answers: totals.answers, errors: totals.errors, ms: totals.ms, ...spending(totals) }
}

export function listingJson(state: RunState): object {
  return {
    id: state.id,
    kind: kindOf(state),
    topic: state.input.topic,
    status: statusOf(state),
    outcome: state.ending?.outcome ?? null,
    provisional: isProvisional(state),
    started: new Date(state.createdAt).toISOString(),
    ms: state.activeMs,
    ...spending(totalsOf(state.id, attemptsOf(state))),
  }
}

function protocolJson(state: RunState): object {
  const { input } = state
  switch (input.protocol) {
    case "discuss":
      return {
        tallies: pollsOf(state).map((poll) => ({ round: poll.round, ...tallyJson(poll) })),
        dissent: dissentOf(state, input).map(({ seat, choice }) => ({ seat, choice })),
      }
  }
}

export function tallyJson(poll: Parameters<typeof tally>[0]): object {
  const { rows, leaders, abstained, agreement } = tally(poll)
  const choices = rows.map(({ letter, text, backers }) => ({ letter, text, seats: backers }))
  return { agreement, leaders: leaders.map(({ letter }) => letter), choices, abstained }
}

export function summaryJson(state: RunState): object {
  const verdict = textOf(state, state.ending?.result)
  return {
    ...listingJson(state),
    stop: state.ending?.stop ?? null,
    pause: state.pause,
    parent: state.parent,
    rounds: roundsOf(state),
    verdict: verdict && withoutThinking(verdict),
    ...protocolJson(state),
    failed: [...new Set(failedTurns(state).map(({ seat }) => seat))],
    notices: state.input.notices,
    seats: bySeat(state).map((totals) => ({ ...totalsJson(totals), model: modelsOf(state, totals.name) })),
    models: byModel(state).map(totalsJson),
  }
}

export function reportJson(state: RunState): object {
  return { format: FORMAT, ...summaryJson(state), input: state.input, turns: [...state.turns.values()] }
}
