import { Refusal, unknownChoice } from "../../base/refusal.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { isRunOf, openRuns } from "../../engine/index.ts"
import { line } from "../../render/blocks.ts"
import { toChat } from "../../render/markdown.ts"
import type { TallyCall } from "./index.ts"
import { buildsDraft, DISCUSSION } from "./schema.ts"
import { pollsOf } from "./stands.ts"
import { isConsensus } from "./stop.ts"
import { agreementLine, tallyJson, tallyTable } from "./view.ts"

export async function recount(call: TallyCall, context: Context): Promise<Reply> {
  using runs = await openRuns(context)
  const state = runs.read(call.run)
  const noBallots = new Refusal(`Run ${state.id} has no ballots to count.`)
  if (!isRunOf(DISCUSSION, state)) throw noBallots
  const { input } = state
  const polls = pollsOf(state).map((poll) => ({
    ...poll,
    standings: poll.standings.filter(({ seat }) => !call.without.includes(seat)),
  }))
  const last = polls.at(-1)
  if (!last) throw noBallots
  const seats = [
    ...new Set([
      ...input.seats.map(({ name }) => name),
      ...pollsOf(state).flatMap(({ standings }) => standings.map(({ seat }) => seat)),
    ]),
  ]
  for (const seat of call.without) if (!seats.includes(seat)) throw unknownChoice("seat", seat, seats)

  const threshold = call.threshold ?? input.threshold
  // One seat that agrees with itself is no consensus.
  const outcome = last.standings.length > 1 && isConsensus(last, threshold, buildsDraft(input)) ? "consensus" : "split"
  const without = call.without.length ? ` without ${call.without.join(", ")}` : ""
  return {
    text: toChat([
      line(`Recount of run ${state.id}${without}: ${outcome}. The run itself is unchanged.`),
      tallyTable(polls, ({ round }) => `Round ${round}`),
      line(
        agreementLine(last, threshold) +
          (last.standings.length > 1 ? "" : " A consensus also takes at least two seats."),
      ),
    ]),
    json: () => ({
      id: state.id,
      outcome,
      threshold,
      without: call.without,
      tallies: polls.map(tallyJson),
    }),
  }
}
