import { tagged } from "../../engine/index.ts"
import { readDraftBallot, readOpenBallot, readOptionBallot, showsLetters } from "./read.ts"
import { type Ballot, buildsDraft, type Choice, type DiscussInput } from "./schema.ts"

/** What a round's seats choose among, how they are asked, and how their replies are read. */
interface BallotPaper {
  listing: string[]
  ask: string
  read(reply: string): Ballot | null
}

const OPTION = "End with one line:\nVOTE: <one option>"
const POSITION = "End with one line that stands on its own:\nPOSITION: <what you recommend>"
const DRAFT = "End with one line:\nVOTE: <yes or no>"
const SAME_POSITIONS = "If other positions recommend the same thing in other words, add their letters, with commas. "
const NEW_POSITION = "If none is right, end with POSITION: <one line> instead."

/** The first `rivals` of the choices are the alternatives that the topic names. */
export function ballotPaper(
  input: DiscussInput,
  round: number,
  choices: readonly Choice[],
  rivals: number,
): BallotPaper {
  const lettered = choices.map(({ letter, text }) => `${letter}. ${text}`)
  if (input.options.length) {
    const lines = showsLetters(choices) ? lettered : choices.map(({ text }) => `- ${text}`)
    return {
      listing: tagged("options", lines.join("\n")),
      ask: OPTION,
      read: (reply) => readOptionBallot(reply, choices),
    }
  }
  if (round === 1 && !rivals) return { listing: [], ask: POSITION, read: (reply) => readOpenBallot(reply, []) }
  if (buildsDraft(input)) return { listing: [], ask: DRAFT, read: readDraftBallot }
  return {
    listing: tagged("positions", lettered.join("\n")),
    ask: `End with one line:\nVOTE: <letter>\n${choices.length > rivals ? SAME_POSITIONS : ""}${NEW_POSITION}`,
    read: (reply) => readOpenBallot(reply, choices, rivals),
  }
}
