import type { RunState } from "../../log/fold.ts"
import { textOf } from "../../log/fold.ts"
import type { Block } from "../../render/blocks.ts"
import { line, prose } from "../../render/blocks.ts"
import type { DecisionRecord } from "../../render/view.ts"
import type { Discussion, Poll } from "./schema.ts"
import { buildsDraft } from "./schema.ts"
import { dissentOf, pollsOf, standBlocks } from "./stands.ts"
import { tally } from "./tally.ts"
import { agreementLine } from "./view.ts"

/** Later rounds add only what is new, so an option's case is in the round that first backed it. */
function caseFor(state: RunState<Discussion>, letter: string): Block[] {
  const backers = ({ standings }: Poll): string[] =>
    standings.filter(({ votes }) => votes[0] === letter).map(({ seat }) => seat)
  const first = pollsOf(state).find((poll) => backers(poll).length > 0)
  if (!first) return []
  return backers(first).flatMap((seat) => [
    line(`Argued by ${seat}:`),
    prose(textOf(state, `round/${first.round}/${seat}`) ?? ""),
  ])
}

export function discussionRecord(state: RunState<Discussion>): DecisionRecord | null {
  const { input, ending } = state
  const poll = pollsOf(state).at(-1)
  if (!poll) return null
  const { rows, leaders } = tally(poll)
  const nameOf = (text: string): string =>
    buildsDraft(input) ? `${text === "yes" ? "Adopt" : "Amend"} the joint plan` : text
  const chosen =
    ending?.outcome === "consensus"
      ? `Chosen option: "${nameOf(leaders[0]?.text ?? "")}", because the seats agreed on it.`
      : "No option was chosen: the seats did not agree."
  return {
    options: poll.choices.map(({ letter, text }) => {
      const backers = rows.find((row) => row.letter === letter)?.backers.join(", ") ?? "no seat"
      return {
        name: nameOf(text),
        reasons: [...caseFor(state, letter), line(`At the end it was backed by ${backers}.`)],
      }
    }),
    outcome: `${chosen} ${agreementLine(poll, input.threshold)}`,
    dissent: standBlocks(
      state,
      dissentOf(state).map((stand) => ({ ...stand, choice: nameOf(stand.choice) })),
    ),
  }
}
