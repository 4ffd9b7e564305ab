import { type RunState, textOf } from "../log/fold.ts"
import type { AdviseInput } from "../log/inputs.ts"
import { Log } from "../log/log.ts"
import { statusOf } from "../log/owner.ts"
import { Refusal } from "../rules/refusal.ts"
import { claimFor } from "../run/claim.ts"
import { Journal } from "../run/journal.ts"
import { line, prose } from "../views/blocks.ts"
import { fitted } from "../views/fit.ts"
import { noticesOf } from "../views/result.ts"
import { modelsOf } from "../views/stats.ts"
import { plural } from "../views/text.ts"
import { action } from "./action.ts"
import { AdvisorCall } from "./calls.ts"
import { admitted, carryOut } from "./launch.ts"
import { plainSeat } from "./roster.ts"
import { commonInput, conversationFor, openVenue } from "./venue.ts"

/** A call under way holds its place, and one that failed gives it back. */
function callsUsed(log: Log, chat: string): number {
  const runs = log.startedIn(chat, "advise").map((id) => log.read(id))
  // A fork inherits its parent's first event, but is the user's own call.
  return runs.filter((run) => !run.parent && statusOf(run) !== "paused").length
}

function guidance(state: RunState, advice: string): string {
  const source = [`Advice from ${modelsOf(state, "advisor")}, run ${state.id}.`, ...noticesOf(state)].join(" ")
  return fitted([prose(advice), line(source)], [], `moot show ${state.id}`)
}

export const advisor = action(AdvisorCall, async ({ question, blocker, attempted, context: background }, context) => {
  const venue = await openVenue(context, "advisor")
  const { model, system, max_calls, debug } = venue.settings.advisor
  const { chat } = venue.host
  const common = await commonInput(venue, "advise", {
    topic: question,
    context: [blocker && `Blocker: ${blocker}`, attempted && `Already tried: ${attempted}`, background]
      .filter(Boolean)
      .join("\n\n"),
    seats: [],
    judge: plainSeat("advisor", venue.roster.judge(model, "advisor.model")),
  })
  const input = admitted<AdviseInput>(
    { protocol: "advise", ...common, conversation: await conversationFor(venue, common), system },
    venue,
  )

  using log = new Log(context.project.root, { create: true })
  // Counting and starting share one transaction, so the limit holds under parallel calls.
  const journal = log.write(() => {
    if (chat && max_calls > 0 && callsUsed(log, chat) >= max_calls) {
      throw new Refusal(
        `This chat has used its ${plural(max_calls, "advisor call")} (advisor.max_calls). Go on with the advice that you have, or ask the user.`,
      )
    }
    return Journal.create(log, { type: "run.started", input, ...claimFor(chat) })
  })
  const { state } = journal
  if (debug)
    console.error(
      `[moot advisor] run ${state.id} asks ${input.judge.models[0].id}, with ${input.conversation.length} characters of the chat`,
    )
  const reply = await carryOut(journal, venue, { verbose: debug })
  const advice = textOf(state, state.ending?.result)
  return advice && !debug ? { ...reply, text: guidance(state, advice) } : reply
})
