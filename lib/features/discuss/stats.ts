import * as v from "valibot"
import { plural } from "../../base/text.ts"
import type { CountRate, ProtocolStats } from "../../engine/index.ts"
import { ownModel, type RunState } from "../../log/fold.ts"
import { spentOn } from "../../log/usage.ts"
import { bullets, section } from "../../render/blocks.ts"
import { costJson } from "../../render/json.ts"
import { cost, rateText, totalCost } from "../../render/totals.ts"
import type { Discussion } from "./schema.ts"
import { listPolls } from "./stands.ts"
import { tally } from "./tally.ts"

/** What the rounds after the opening changed and cost in one discussion. */
const LaterRounds = v.object({ changed: v.boolean(), cost: v.number(), priced: v.boolean() })

function countBallots(state: RunState<Discussion>, count: CountRate): void {
  const polls = listPolls(state)
  for (const [index, { round, standings }] of polls.entries()) {
    const voters = standings.filter(({ votes }) => votes.length)
    for (const { seat, votes } of voters) {
      const model = ownModel(state, `round/${round}/${seat}`)
      const [before] = polls[index - 1]?.standings.find((earlier) => earlier.seat === seat)?.votes ?? []
      if (before) count(model, "changed", !votes.includes(before))
      // Of two seats that differ, neither stands alone against the rest.
      const isFinal = state.ending && index === polls.length - 1 && voters.length > 2
      const hasAlly = voters.some((other) => other.seat !== seat && other.votes.some((vote) => votes.includes(vote)))
      if (isFinal) count(model, "alone", !hasAlly)
    }
  }
}

function measureLaterRounds(state: RunState<Discussion>): v.InferOutput<typeof LaterRounds> | null {
  const polls = listPolls(state)
  const [first, last] = [polls[0], polls.at(-1)]
  if (!state.ending || state.parent || first?.round !== 1 || !last || first === last) return null
  const later = [...state.turns.values()].filter(({ round }) => (round ?? 0) > 1)
  const { cost, priced } = spentOn(later.flatMap(({ attempts }) => attempts))
  const [before, after] = [first, last].map((poll) => tally(poll).leaders.map(({ letter }) => letter))
  return { changed: !Bun.deepEquals(before, after), cost, priced }
}

export const discussionStats: ProtocolStats<Discussion> = {
  rates: { changed: "Changed its vote", alone: "Stood alone at the end" },
  count(state, count) {
    countBallots(state, count)
    return measureLaterRounds(state)
  },
  summary(kept) {
    const later = kept.filter((each) => v.is(LaterRounds, each))
    const changed = later.filter((run) => run.changed).length
    const spent = totalCost(later)
    const lines = [
      `They changed the leading choice in ${rateText([changed, later.length])} discussions.`,
      `They cost ${cost(spent)} (${plural(later.length, "discussion")}).`,
    ]
    return {
      blocks: section("Rounds after the opening", bullets(later.length ? lines : [])),
      json: { later_rounds: { changed: { times: changed, of: later.length }, ...costJson(spent) } },
    }
  },
}
