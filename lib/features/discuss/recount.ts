import { Refusal, unknownChoice } from "../../base/refusal.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { isRunOf, openRuns } from "../../engine/index.ts"
import { line } from "../../render/blocks.ts"
import { toChat } from "../../render/markdown.ts"
import type { TallyCall } from "./index.ts"
import { buildsDraft, DISCUSSION } from "./schema.ts"
import { listPolls } from "./stands.ts"
import { isConsensus } from "./tally.ts"
import { agreementLine, tallyJson, tallyTable } from "./view.ts"

export async function recount(call: TallyCall, context: Context): Promise<Reply> {
  using runs = await openRuns(context)
  const state = runs.read(call.run)
  const noBallots = new Refusal(`Run ${state.id} has no ballots to count.`)
  if (!isRunOf(DISCUSSION, state)) throw noBallots
  const { input } = state
  const counted = listPolls(state)
  const polls = counted.map((poll) => ({
    ...poll,
    standings: poll.standings.filter(({ seat }) => !call.without.includes(seat)),
  }))
  const last = polls.at(-1)
  if (!last) throw noBallots
  const voters = counted.flatMap(({ standings }) => standings.map(({ seat }) => seat))
  const seats = [...new Set([...input.seats.map(({ name }) => name), ...voters])]
  for (const seat of call.without) if (!seats.includes(seat)) throw unknownChoice("seat", seat, seats)

  const threshold = call.threshold ?? input.threshold
  // One seat that agrees with itself is no consensus.
  const hasSeveral = last.standings.length > 1
  const outcome = hasSeveral && isConsensus(last, threshold, buildsDraft(input)) ? "consensus" : "split"
  const without = call.without.length ? ` without ${call.without.join(", ")}` : ""
  return {
    text: toChat([
      line(`Recount of run ${state.id}${without}: ${outcome}. The run itself is unchanged.`),
      tallyTable(polls),
      line(agreementLine(last, threshold) + (hasSeveral ? "" : " A consensus also takes at least two seats.")),
    ]),
    json: () => ({ id: state.id, outcome, threshold, without: call.without, tallies: polls.map(tallyJson) }),
  }
}
