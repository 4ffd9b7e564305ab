import { plural } from "../../base/text.ts"
import type { RunState } from "../../log/fold.ts"
import { textOf } from "../../log/fold.ts"
import { withReason } from "../../render/lead.ts"
import { clipped } from "../../render/prose/excerpt.ts"
import { seatAndModel } from "../../render/totals.ts"
import type { Lead } from "../../render/view.ts"
import { labelReader } from "../../replies/markers.ts"
import { followupHint } from "../followup/hint.ts"
import type { Discussion, RoundPoll } from "./schema.ts"
import { buildsDraft } from "./schema.ts"
import { changesOf, dissentOf, pollsOf, sidesOf } from "./stands.ts"
import { agreedChoice, isTie, tally } from "./tally.ts"

const CHOICE_CHARS = 80
const ballotIn = labelReader(["VOTE", "POSITION"])

const quoted = (choice: string): string => `"${clipped(choice, CHOICE_CHARS)}"`

/** A ballot says nothing of its reasons, so it is left out. */
function argued(claim: string, argument: string): string {
  const lines = argument.split("\n").filter((line) => !ballotIn(line))
  return withReason(claim, lines.join("\n"))
}

function firmness({ input, ending }: RunState<Discussion>, poll: RoundPoll | undefined): string {
  if (!poll) return "No vote was taken, so this is the judge's own reading of the answers."
  const counted = tally(poll)
  const { rows, leaders, voters } = counted
  const [top] = leaders
  if (!top) return "No seat cast a ballot that could be read, so the verdict is the judge's alone."
  const isAgreed = ending?.outcome === "consensus"
  const outcome = `${isAgreed ? "Consensus" : "No consensus"} after ${plural(poll.round, "round")}`
  const ofAll = (backers: readonly string[] = []): string => `${backers.length} of ${plural(voters, "seat")}`
  if (buildsDraft(input))
    return `${outcome}: ${ofAll(rows.find(({ letter }) => letter === "A")?.backers)} accepted the joint plan.`
  if (!isTie(counted)) return `${outcome}: ${ofAll(top.backers)} backed ${quoted(top.text)}.`
  return `${outcome}: a tie, with ${ofAll(top.backers)} on each side. The verdict is the judge's own choice.`
}

export function discussionLead(state: RunState<Discussion>): Lead {
  const onDraft = buildsDraft(state.input)
  const dissent = [...sidesOf(state), ...dissentOf(state)].map(({ seat, choice, argument }) =>
    argued(`${seatAndModel(state, seat)} ${onDraft ? "rejects the plan" : `backs ${quoted(choice)}`}`, argument),
  )
  const last = pollsOf(state).at(-1)
  const winner = last && agreedChoice(tally(last), 0)?.text
  const changes = changesOf(state).map(({ seat, from, choice, round, argument }) => {
    const move =
      choice === winner && !onDraft
        ? `came over from ${quoted(from)}`
        : `went from ${quoted(from)} to ${quoted(choice)}`
    return argued(`${seatAndModel(state, seat)} ${move} in round ${round}`, argument)
  })
  const settle = `If you know a fact that settles it, add it with \`moot fork ${state.id} --note "<fact>"\`.`
  return {
    title: "Verdict",
    conclusion: textOf(state, state.ending?.result),
    firmness: [firmness(state, last)],
    dissent,
    changes,
    next: [state.ending?.outcome === "split" ? settle : followupHint(state)],
  }
}
