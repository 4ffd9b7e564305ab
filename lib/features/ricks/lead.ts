import { LIMITS } from "../../base/limits.ts"
import { oneLine, plural } from "../../base/text.ts"
import { decisionsOf, type RunState } from "../../log/fold.ts"
import { line } from "../../render/blocks.ts"
import { withReason } from "../../render/lead.ts"
import { seatAndModel } from "../../render/totals.ts"
import type { Lead } from "../../render/view.ts"
import { followupHint } from "../followup/hint.ts"
import type { Ricks } from "./schema.ts"
import { getApproval, getPlan, listObjections, openObjections } from "./turns.ts"

const MORE_ROUNDS = 5

function nextStep(state: RunState<Ricks>): string {
  const { id, input, ending } = state
  if (ending?.stop === "cycle")
    return `A revision went back to an earlier text. Settle it with \`/moot fork ${id} --note "your decision"\`.`
  if (ending?.stop !== "round_limit") return followupHint(state)
  const more =
    input.rounds < LIMITS.reviewRounds
      ? `--rounds ${Math.min(input.rounds + MORE_ROUNDS, LIMITS.reviewRounds)}`
      : '--note "Go on"'
  return `No consensus yet. Continue with \`/moot fork ${id} ${more}\`.`
}

/** The reviewer that counts as approving only because the text is its own. After a note it is asked like any other. */
function findUnaskedAuthor(state: RunState<Ricks>, approved: readonly string[]): string | undefined {
  const turns = [...state.turns.values()]
  return approved.find((name) => {
    const answers = turns.flatMap((turn) => (turn.seat === name && getApproval(turn)) || [])
    return answers.at(-1)?.approved === false
  })
}

export function ricksLead(state: RunState<Ricks>): Lead {
  const { round = 0, approved = [], dropped = [] } = decisionsOf(state, "pass").at(-1) ?? {}
  const open = openObjections(state)
  const objections = listObjections(state)
  const author = findUnaskedAuthor(state, approved)
  const approvers = approved.filter((name) => name !== author)
  const changes = approvers.flatMap((name) => {
    const met = objections.findLast(({ seat }) => seat === name)
    if (!met || open.some(({ seat }) => seat === name)) return []
    const claim = `${seatAndModel(state, name)} approves, since its objection of round ${met.round} was met`
    return [withReason(claim, met.reason)]
  })
  return {
    title: state.ending?.outcome === "consensus" ? "Final answer" : "Latest plan",
    conclusion: getPlan(state, state.ending?.result),
    blocks: [line(`Task: ${oneLine(state.input.topic, 200)}`)],
    firmness: [
      `${approvers.length} of ${plural(state.input.seats.length, "reviewer")} approved this very text, in ${plural(round, "round")}.`,
      ...(author ? [`${seatAndModel(state, author)} wrote it, and was not asked to approve it.`] : []),
      ...dropped.map((seat) => `${seatAndModel(state, seat)} was dropped, and has no part in the result.`),
    ],
    dissent: open.map(({ seat, reason }) =>
      withReason(`${seatAndModel(state, seat)} objected in the last round`, reason),
    ),
    changes,
    next: [nextStep(state)],
  }
}
