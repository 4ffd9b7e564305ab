import { BALLOTS, choiceList } from "./prompts.ts"
import { readDraftBallot, readOpenBallot, readOptionBallot } from "./read.ts"
import type { Ballot, Choice, DiscussInput } from "./schema.ts"
import { buildsDraft } from "./schema.ts"

/** What a round's seats choose among, how they are asked, and how their replies are read. */
export interface BallotPaper {
  listing: string[]
  ask: string
  read(reply: string): Ballot | null
}

export function ballotPaper(
  input: DiscussInput,
  round: number,
  choices: readonly Choice[],
  rivals: number,
): BallotPaper {
  if (input.options.length) {
    return {
      listing: choiceList("options", choices),
      ask: BALLOTS.option,
      read: (reply) => readOptionBallot(reply, choices),
    }
  }
  if (round === 1 && !rivals) return { listing: [], ask: BALLOTS.position, read: (reply) => readOpenBallot(reply, []) }
  if (buildsDraft(input)) return { listing: [], ask: BALLOTS.draft, read: readDraftBallot }
  return {
    listing: choiceList("positions", choices),
    ask: choices.length > rivals ? BALLOTS.letters : BALLOTS.letter,
    read: (reply) => readOpenBallot(reply, choices, rivals),
  }
}
