import { letterAt } from "../../base/names.ts"
import { comparable } from "../../replies/markers.ts"
import type { Ballot, Choice, DiscussInput, Poll, RoundPoll, Standing } from "./schema.ts"
import { buildsDraft } from "./schema.ts"

/** One seat's part in a round: its ballot, null for an answer without one, or "failed". */
export interface SeatBallot {
  seat: string
  ballot: Ballot | null | "failed"
}

export function nextPoll(before: Poll, ballots: readonly SeatBallot[]): Poll {
  const choices = [...before.choices]
  const assignLetter = (position: string): string => {
    const known = choices.find((choice) => comparable(choice.text) === comparable(position))
    if (known) return known.letter
    const letter = letterAt(choices.length)
    choices.push({ letter, text: position })
    return letter
  }
  const standings = ballots.flatMap(({ seat, ballot }): Standing[] => {
    if (ballot === "failed") {
      const last = before.standings.find((standing) => standing.seat === seat)
      return last ? [{ ...last, carried: true }] : []
    }
    const own = ballot?.position ? [assignLetter(ballot.position)] : []
    return [{ seat, votes: ballot?.votes.length ? ballot.votes : own, carried: false }]
  })
  return { choices, standings }
}

interface Row extends Choice {
  backers: string[]
  firsts: number
}

export interface Tally {
  /** The choices that have a vote, strongest first. */
  rows: Row[]
  leaders: Row[]
  /** Several choices lead. Leaders with the very same backers are one position, and no tie. */
  isTie: boolean
  abstained: string[]
  voters: number
  agreement: number
}

export function listBackers({ standings }: Poll, letter: string): string[] {
  return standings.filter(({ votes }) => votes.includes(letter)).map(({ seat }) => seat)
}

export function tally(poll: Poll): Tally {
  const { choices, standings } = poll
  const lead = (a: Row, b: Row): number => b.backers.length - a.backers.length || b.firsts - a.firsts
  const rows = choices
    .map((choice) => ({
      ...choice,
      backers: listBackers(poll, choice.letter),
      firsts: standings.filter(({ votes }) => votes[0] === choice.letter).length,
    }))
    .filter((row) => row.backers.length > 0)
    .sort(lead)
  const [top] = rows
  const leaders = top ? rows.filter((row) => lead(top, row) === 0) : []
  return {
    rows,
    leaders,
    isTie: leaders.some((row) => row.backers.join() !== top?.backers.join()),
    abstained: standings.filter(({ votes }) => votes.length === 0).map(({ seat }) => seat),
    voters: standings.length,
    agreement: top ? top.backers.length / standings.length : 0,
  }
}

export function agreedChoice({ isTie, agreement, leaders }: Tally, threshold: number): Row | undefined {
  return !isTie && agreement >= threshold ? leaders[0] : undefined
}

/** On a joint draft only a yes is agreement: seats that all reject it have settled nothing. */
export function isConsensus(poll: Poll, threshold: number, onDraft: boolean): boolean {
  const agreed = agreedChoice(tally(poll), threshold)
  return agreed !== undefined && (!onDraft || agreed.text === "yes")
}

function fingerprint({ standings }: Poll): string {
  return JSON.stringify(standings.map(({ seat, votes }) => [seat, votes[0], votes.toSorted()]))
}

export function stopAfter(round: number, polls: readonly Poll[], rules: DiscussInput): RoundPoll["stop"] {
  const latest = polls.at(-1)
  if (latest && round >= rules.minRounds) {
    if (isConsensus(latest, rules.threshold, buildsDraft(rules))) return "consensus"
    const span = rules.stalemateRounds
    if (span && polls.length >= span && new Set(polls.slice(-span).map(fingerprint)).size === 1) return "stalemate"
  }
  return round >= rules.rounds ? "round_limit" : null
}

/**
 * Seats say that two positions are the same by voting for both. This gives the polls with one choice for each such
 * position, as the last poll has it. No seat's backing changes by that.
 */
export function joinSamePositions<Each extends Poll>(polls: readonly Each[]): Each[] {
  const last = polls.at(-1)
  if (!last) return []
  const strongestFirst = last.choices
    .map(({ letter }) => ({ letter, backers: listBackers(last, letter) }))
    .sort((a, b) => b.backers.length - a.backers.length)
  const joins = new Map<string, string>()
  for (const [index, { letter, backers }] of strongestFirst.entries()) {
    const same = strongestFirst
      .slice(0, index)
      .find((other) => !joins.has(other.letter) && backers.every((seat) => other.backers.includes(seat)))
    if (same && backers.length) joins.set(letter, same.letter)
  }
  return polls.map((poll) => ({
    ...poll,
    choices: last.choices.filter(({ letter }) => !joins.has(letter)),
    standings: poll.standings.map((standing) => ({
      ...standing,
      votes: [...new Set(standing.votes.map((letter) => joins.get(letter) ?? letter))],
    })),
  }))
}
