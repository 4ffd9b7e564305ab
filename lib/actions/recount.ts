import * as v from "valibot"
import { buildsDraft } from "../log/inputs.ts"
import { fields, Share } from "../rules/check.ts"
import { Refusal, unknownChoice } from "../rules/refusal.ts"
import { isConsensus } from "../rules/stop.ts"
import { line } from "../views/blocks.ts"
import { agreementLine, pollsOf, tallyJson, tallyTable } from "../views/discussion.ts"
import { toChat } from "../views/markdown.ts"
import { action } from "./action.ts"
import { readRun } from "./browse.ts"
import { RunName } from "./calls.ts"

const Recount = fields({ run: RunName, threshold: v.optional(Share), without: v.optional(v.array(v.string()), []) })

export const recount = action(Recount, (call, context) => {
  const state = readRun(context, call.run)
  const { input } = state
  const polls = pollsOf(state).map((poll) => ({
    ...poll,
    standings: poll.standings.filter(({ seat }) => !call.without.includes(seat)),
  }))
  const last = polls.at(-1)
  if (input.protocol !== "discuss" || !last) throw new Refusal(`Run ${state.id} has no ballots to count.`)
  const seats = input.seats.map(({ name }) => name)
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
})
