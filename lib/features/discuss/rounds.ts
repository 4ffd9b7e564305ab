import type { Passage, TurnResult } from "../../engine/index.ts"
import { tagged } from "../../engine/index.ts"
import { ballotIn } from "./read.ts"
import type { Choice, Discussion } from "./schema.ts"

export interface Round {
  number: number
  /** The joint plan that the round voted on. */
  draft: string | null
  results: TurnResult<Discussion>[]
}

export function argumentsOf({ number, results }: Round): Passage[] {
  return results.flatMap((result) =>
    result.ok ? [tagged("argument", result.text, { by: result.seat.name, round: number })] : [],
  )
}

export function draftOf({ number, draft }: Pick<Round, "number" | "draft">): Passage[] {
  return draft === null ? [] : [tagged("draft", draft, { round: number })]
}

/** Where each seat stood in the given rounds. Positions that the prompt lists anyway are given by their letter. */
export function digest(rounds: readonly Round[], choices: readonly Choice[], listed: boolean): string[] {
  const named = ({ letter, text }: Choice): string => (listed && text.length > 20 ? letter : text)
  const lines = rounds.map(({ number, results }) => {
    const stands = results.flatMap((result) => {
      const ballot = ballotIn(result)
      if (!ballot) return []
      const { votes, position } = ballot
      const chosen = choices.filter(({ letter, text }) => (votes.length ? votes.includes(letter) : text === position))
      return [`${result.seat.name}: ${chosen.map(named).join(" = ") || position}`]
    })
    return `Round ${number}. ${stands.join("; ")}`
  })
  return lines.length ? tagged("earlier-rounds", lines.join("\n")) : []
}
