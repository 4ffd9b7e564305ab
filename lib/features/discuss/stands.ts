import type { RunState } from "../../log/fold.ts"
import { decisionsOf, textOf } from "../../log/fold.ts"
import type { Block } from "../../render/blocks.ts"
import { line, prose } from "../../render/blocks.ts"
import { seatAndModel } from "../../render/totals.ts"
import { withSamePositionsJoined } from "./same-positions.ts"
import type { Discussion, Poll, RoundPoll } from "./schema.ts"
import { buildsDraft } from "./schema.ts"
import { isTie, tally } from "./tally.ts"

/* Where each seat stands at the end of a discussion, and how it got there. */

export interface Stand {
  seat: string
  choice: string
  argument: string
}

/** The rounds in which ballots were cast. */
export function pollsOf(state: RunState<Discussion>): RoundPoll[] {
  const skipsOpening = buildsDraft(state.input)
  return withSamePositionsJoined(decisionsOf(state, "poll").filter(({ round }) => round > 1 || !skipsOpening))
}

export function lastArgument(state: RunState<Discussion>, seat: string): string | null {
  const spoken = [...state.turns.values()].filter(
    (turn) => turn.seat === seat && turn.phase !== "repair" && turn.outcome?.ok,
  )
  return textOf(state, spoken.at(-1)?.key)
}

const choiceText = ({ choices }: Poll, wanted: string | undefined): string =>
  choices.find(({ letter }) => letter === wanted)?.text ?? ""

function standsWhere(state: RunState<Discussion>, keep: (poll: Poll, votes: string[]) => boolean): Stand[] {
  const poll = pollsOf(state).at(-1)
  if (!poll) return []
  return poll.standings
    .filter(({ votes }) => votes.length > 0 && keep(poll, votes))
    .map(({ seat, votes }) => ({ seat, choice: choiceText(poll, votes[0]), argument: lastArgument(state, seat) ?? "" }))
}

const backsLeader = (poll: Poll, votes: string[]): boolean =>
  tally(poll).leaders.some(({ letter }) => votes.includes(letter))

/** The seats that back no leading choice, or that reject the joint plan. */
export function dissentOf(state: RunState<Discussion>): Stand[] {
  return standsWhere(state, (poll, votes) =>
    buildsDraft(state.input) ? !votes.includes("A") : !backsLeader(poll, votes),
  )
}

/** The seats on each side of a tie. None of them is a dissenter, and the judge may agree with any. */
export function sidesOf(state: RunState<Discussion>): Stand[] {
  return standsWhere(
    state,
    (poll, votes) => !buildsDraft(state.input) && isTie(tally(poll)) && backsLeader(poll, votes),
  )
}

/** The seats that no longer back their first ballot, each with its argument in the round in which it left that. */
export function changesOf(state: RunState<Discussion>): (Stand & { from: string; round: number })[] {
  const polls = pollsOf(state)
  const last = polls.at(-1)
  return (last?.standings ?? []).flatMap(({ seat, votes }) => {
    const ballots = polls.flatMap(({ round, standings }) =>
      standings.filter((each) => each.seat === seat && each.votes.length).map((each) => ({ round, votes: each.votes })),
    )
    const first = ballots[0]?.votes[0] ?? ""
    const left = ballots[ballots.findLastIndex((ballot) => ballot.votes.includes(first)) + 1]
    if (!last || !left || votes.length === 0) return []
    const argument = textOf(state, `round/${left.round}/${seat}`) ?? ""
    return [{ seat, from: choiceText(last, first), choice: choiceText(last, votes[0]), round: left.round, argument }]
  })
}

export function standBlocks(state: RunState<Discussion>, stands: readonly Stand[]): Block[] {
  return stands.flatMap(({ seat, choice, argument }) => [
    line(`${seatAndModel(state, seat)} holds to "${choice}":`),
    prose(argument),
  ])
}
