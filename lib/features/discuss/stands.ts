import { decisionsOf, type RunState, textOf } from "../../log/fold.ts"
import { type Block, line, prose } from "../../render/blocks.ts"
import { seatAndModel } from "../../render/totals.ts"
import { YES } from "./read.ts"
import { buildsDraft, type Discussion, type Poll, type RoundPoll } from "./schema.ts"
import { joinSamePositions, tally } from "./tally.ts"

/* Where each seat stands at the end of a discussion, and how it got there. */

export interface Stand {
  seat: string
  choice: string
  argument: string
}

/** The rounds in which ballots were cast. */
export function listPolls(state: RunState<Discussion>): RoundPoll[] {
  const skipsOpening = buildsDraft(state.input)
  return joinSamePositions(decisionsOf(state, "poll").filter(({ round }) => round > 1 || !skipsOpening))
}

export function lastArgument(state: RunState<Discussion>, seat: string): string | null {
  const spoken = [...state.turns.values()].filter(
    (turn) => turn.seat === seat && turn.phase !== "repair" && turn.outcome?.ok,
  )
  return textOf(state, spoken.at(-1)?.key)
}

const choiceText = ({ choices }: Poll, wanted: string | undefined): string =>
  choices.find(({ letter }) => letter === wanted)?.text ?? ""

/**
 * The `dissent` are the seats that back no leading choice, or that reject the joint plan. The `sides` are those on each
 * side of a tie: none of them is a dissenter, and the judge may agree with any.
 */
export function listStands(state: RunState<Discussion>): { sides: Stand[]; dissent: Stand[] } {
  const poll = listPolls(state).at(-1) ?? { choices: [], standings: [] }
  const { leaders, isTie } = tally(poll)
  const onDraft = buildsDraft(state.input)
  const leading = onDraft ? [YES] : leaders.map(({ letter }) => letter)
  const select = (backsLeader: boolean): Stand[] =>
    poll.standings
      .filter(({ votes }) => votes.length > 0 && votes.some((vote) => leading.includes(vote)) === backsLeader)
      .map(({ seat, votes }) => ({
        seat,
        choice: choiceText(poll, votes[0]),
        argument: lastArgument(state, seat) ?? "",
      }))
  return { sides: isTie && !onDraft ? select(true) : [], dissent: select(false) }
}

/** A seat's argument in the round that it came to its last ballot. Later ones open with the case against it. */
export function findOwnCase(state: RunState<Discussion>, seat: string): string | null {
  const ballots = listPolls(state).map(({ round, standings }) => ({
    round,
    first: standings.find((each) => each.seat === seat)?.votes[0],
  }))
  const since = ballots[ballots.findLastIndex(({ first }) => first !== ballots.at(-1)?.first) + 1]
  return textOf(state, since && `round/${since.round}/${seat}`)
}

/** The seats that no longer back their first ballot, each with its argument in the round in which it left that. */
export function listChangedVotes(state: RunState<Discussion>): (Stand & { from: string; round: number })[] {
  const polls = listPolls(state)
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
