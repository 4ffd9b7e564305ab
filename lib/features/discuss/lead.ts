import { plural } from "../../base/text.ts"
import { type RunState, textOf } from "../../log/fold.ts"
import { withReason } from "../../render/lead.ts"
import { clipped } from "../../render/prose/excerpt.ts"
import { seatAndModel } from "../../render/totals.ts"
import type { Lead } from "../../render/view.ts"
import { labelReader } from "../../replies/markers.ts"
import { followupHint } from "../followup/hint.ts"
import { YES } from "./read.ts"
import { buildsDraft, type Discussion, type RoundPoll } from "./schema.ts"
import { findOwnCase, listChangedVotes, listPolls, listStands } from "./stands.ts"
import { agreedChoice, listBackers, tally } from "./tally.ts"

const CHOICE_CHARS = 80
const readBallotLine = labelReader(["VOTE", "POSITION"])

const quoted = (choice: string): string => `"${clipped(choice, CHOICE_CHARS)}"`

/** Follows a claim with how the argument opens. Its ballot gives no reason, so that line is left out. */
function quoteArgument(claim: string, argument: string): string {
  const lines = argument.split("\n").filter((line) => !readBallotLine(line))
  return withReason(claim, lines.join("\n"))
}

function describeFirmness({ input, ending }: RunState<Discussion>, poll: RoundPoll | undefined): string {
  if (!poll) return "No vote was taken, so this is the judge's own reading of the answers."
  const { leaders, isTie, voters } = tally(poll)
  const [top] = leaders
  if (!top) return "No seat cast a ballot that could be read, so the verdict is the judge's alone."
  const isAgreed = ending?.outcome === "consensus"
  const outcome = `${isAgreed ? "Consensus" : "No consensus"} after ${plural(poll.round, "round")}`
  const ofAll = (backers: readonly string[]): string => `${backers.length} of ${plural(voters, "seat")}`
  if (buildsDraft(input)) return `${outcome}: ${ofAll(listBackers(poll, YES))} accepted the joint plan.`
  if (!isTie) return `${outcome}: ${ofAll(top.backers)} backed ${quoted(top.text)}.`
  const sides = leaders.map(({ text, backers }) => `${quoted(text)} (${backers.join(", ")})`)
  return `${outcome}: a tie between ${sides.join(" and ")}. The verdict is the judge's own choice.`
}

export function discussionLead(state: RunState<Discussion>): Lead {
  const onDraft = buildsDraft(state.input)
  // The sides of a tie are no dissent, since the judge may have taken any of them.
  const dissent = listStands(state).dissent.map(({ seat, choice, argument }) => {
    const who = seatAndModel(state, seat)
    // A draft changes each round, so only the last argument is about the plan as it stands.
    if (onDraft) return quoteArgument(`${who} rejects the plan`, argument)
    return quoteArgument(`${who} backs ${quoted(choice)}`, findOwnCase(state, seat) ?? argument)
  })
  const last = listPolls(state).at(-1)
  const winner = last && agreedChoice(tally(last), 0)?.text
  const changes = listChangedVotes(state).map(({ seat, from, choice, round, argument }) => {
    const move =
      choice === winner && !onDraft
        ? `came over from ${quoted(from)}`
        : `went from ${quoted(from)} to ${quoted(choice)}`
    return quoteArgument(`${seatAndModel(state, seat)} ${move} in round ${round}`, argument)
  })
  const settle = `If you know a fact that settles it, add it with \`moot fork ${state.id} --note "<fact>"\`.`
  return {
    title: "Verdict",
    conclusion: textOf(state, state.ending?.result),
    firmness: [describeFirmness(state, last)],
    dissent,
    changes,
    next: [state.ending?.outcome === "split" ? settle : followupHint(state)],
  }
}
