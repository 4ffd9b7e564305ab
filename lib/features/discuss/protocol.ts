import { LIMITS } from "../../base/limits.ts"
import { Refusal } from "../../base/refusal.ts"
import type { ExpectedTurns, Forecast, ForkRequest, Protocol } from "../../engine/index.ts"
import { discuss } from "./discuss.ts"
import { buildsDraft, DISCUSSION, type DiscussInput, type Discussion } from "./schema.ts"
import { seatClerk } from "./sides.ts"
import { listPolls } from "./stands.ts"
import { discussionStats } from "./stats.ts"
import { discussionView } from "./view.ts"

function withRounds(input: DiscussInput, { rounds, note }: ForkRequest, kept: number): DiscussInput {
  if ((rounds ?? 0) > LIMITS.rounds || (!rounds && input.rounds > Math.max(LIMITS.rounds, kept + 1)))
    throw new Refusal(`A discussion has at most ${LIMITS.rounds} rounds.`)
  // The seats must hear a note, and a user who asks for more rounds must get one even after a consensus.
  const least = note !== undefined || (rounds ?? 0) > kept ? kept + 1 : 0
  const limit = rounds ?? Math.max(input.rounds, least)
  return { ...input, rounds: limit, minRounds: Math.min(limit, Math.max(input.minRounds, least)) }
}

function forecast(input: DiscussInput): Forecast {
  const { seats, judge, rounds, minRounds } = input
  const drafts = buildsDraft(input) ? rounds - 1 : 0
  const bySeat = seats.flatMap((seat): ExpectedTurns[] => [
    { seat, turns: [1, 1], isOpening: true },
    { seat, turns: [Math.max(minRounds - 1, Math.min(1, drafts)), rounds - 1], replies: seats.length },
  ])
  const sides: ExpectedTurns[] = input.findsSides ? [{ seat: seatClerk(input), turns: [1, 1] }] : []
  return { turns: [...sides, ...bySeat, { seat: judge, turns: [1, 1 + drafts], replies: seats.length * rounds }] }
}

export const discussProtocol: Protocol<Discussion> = {
  ...DISCUSSION,
  ...discussionView,
  flow: 1,
  settings: "discuss",
  run: discuss,
  subject(state) {
    const sides = listPolls(state)[0]?.choices.map(({ text }) => text) ?? []
    const isNamed = (side: string): boolean => state.input.topic.toLowerCase().includes(side.toLowerCase())
    return state.input.mode === "debate" && sides.length > 1 && !sides.some(isNamed) ? sides.join(" / ") : ""
  },
  withRounds,
  forecast,
  stats: discussionStats,
}
