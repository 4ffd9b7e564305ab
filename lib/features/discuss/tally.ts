import { letterAt } from "../../base/names.ts"
import { comparable } from "../../replies/markers.ts"
import type { Ballot, Choice, Poll, Standing } from "./schema.ts"

/** One seat's part in a round: its ballot, null for an answer without one, or "failed". */
export interface Cast {
  seat: string
  ballot: Ballot | null | "failed"
}

export function nextPoll(before: Poll, casts: readonly Cast[]): Poll {
  const choices = [...before.choices]
  const letterFor = (position: string): string => {
    const known = choices.find((choice) => comparable(choice.text) === comparable(position))
    if (known) return known.letter
    const letter = letterAt(choices.length)
    choices.push({ letter, text: position })
    return letter
  }
  const standings = casts.flatMap(({ seat, ballot }): Standing[] => {
    if (ballot === "failed") {
      const last = before.standings.find((standing) => standing.seat === seat)
      return last ? [{ ...last, carried: true }] : []
    }
    const own = ballot?.position ? [letterFor(ballot.position)] : []
    return [{ seat, votes: ballot?.votes.length ? ballot.votes : own, carried: false }]
  })
  return { choices, standings }
}

export interface Row extends Choice {
  backers: string[]
  firsts: number
}

export interface Tally {
  /** The choices that have a vote, strongest first. */
  rows: Row[]
  /** More than one is a tie. */
  leaders: Row[]
  abstained: string[]
  voters: number
  agreement: number
}

export function tally({ choices, standings }: Poll): Tally {
  const lead = (a: Row, b: Row): number => b.backers.length - a.backers.length || b.firsts - a.firsts
  const rows = choices
    .map((choice) => ({
      ...choice,
      backers: standings.filter(({ votes }) => votes.includes(choice.letter)).map(({ seat }) => seat),
      firsts: standings.filter(({ votes }) => votes[0] === choice.letter).length,
    }))
    .filter((row) => row.backers.length > 0)
    .sort(lead)
  const [top] = rows
  return {
    rows,
    leaders: top ? rows.filter((row) => lead(top, row) === 0) : [],
    abstained: standings.filter(({ votes }) => votes.length === 0).map(({ seat }) => seat),
    voters: standings.length,
    agreement: top ? top.backers.length / standings.length : 0,
  }
}

/** Tied leaders with the very same backers are one position, not a split. */
export function isTie({ leaders }: Tally): boolean {
  return leaders.some((row) => row.backers.join() !== leaders[0]?.backers.join())
}

/** The choice that the group has agreed on. */
export function agreedChoice(counted: Tally, threshold: number): Row | undefined {
  return !isTie(counted) && counted.agreement >= threshold ? counted.leaders[0] : undefined
}
