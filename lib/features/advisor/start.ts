import { Refusal } from "../../base/refusal.ts"
import { plural } from "../../base/text.ts"
import { conversationFor } from "../../commands/chat-input.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { commonInput } from "../../commands/common-input.ts"
import { launchNew, replyWhenDone } from "../../commands/launch.ts"
import { historyBudget, openEnvironment, plainSeat, type RunStore, startRun } from "../../engine/index.ts"
import { statusOf } from "../../log/owner.ts"
import { line, prose } from "../../render/blocks.ts"
import { fitToTool } from "../../render/fit.ts"
import { noticesOf } from "../../render/result.ts"
import { describeSeatModels } from "../../render/totals.ts"
import { type ViewedRun, verdictOf } from "../../render/view.ts"
import type { AdviseCall, AdvisorCall } from "./index.ts"
import { type AdvisorInput, advisorProtocol } from "./protocol.ts"
import { ADVISOR_SETTINGS } from "./settings.ts"

/** A call under way holds its place, and one that failed gives it back. A fork is the user's own call. */
function refuseIfUsedUp(runs: RunStore, chat: string | null, most: number): void {
  if (!chat || most === 0) return
  const used = [...runs.of(advisorProtocol, chat)].filter(
    (run) => !run.parent && !run.input.byUser && statusOf(run) !== "paused",
  )
  if (used.length < most) return
  throw new Refusal(
    `This chat has used its ${plural(most, "advisor call")} (advisor.max_calls). Go on with the advice that you have, or ask the user.`,
  )
}

function guidance(state: ViewedRun, advice: string): string {
  const source = [`Advice from ${describeSeatModels(state, "advisor")}, run ${state.id}.`, ...noticesOf(state)].join(
    " ",
  )
  return fitToTool([prose(advice), line(source)], [], `moot show ${state.id}`)
}

export async function advise({ question, files, verbose }: AdviseCall, context: Context): Promise<Reply> {
  const environment = await openEnvironment(context, "advisor")
  const { model, system } = ADVISOR_SETTINGS.read(environment.settings).advisor
  const judge = plainSeat("advisor", environment.roster.judge(model, "advisor.model"))
  const common = await commonInput(environment, advisorProtocol, { topic: question, files, seats: [], judge })
  return launchNew(environment, advisorProtocol, { ...common, system, byUser: true }, { verbose })
}

export async function startAdvisor(
  { question, blocker, attempted, context: background }: AdvisorCall,
  context: Context,
): Promise<Reply> {
  const environment = await openEnvironment(context, "advisor")
  const { model, system, max_calls, debug } = ADVISOR_SETTINGS.read(environment.settings).advisor
  const common = await commonInput(environment, advisorProtocol, {
    topic: question,
    context: [blocker && `Blocker: ${blocker}`, attempted && `Already tried: ${attempted}`, background]
      .filter(Boolean)
      .join("\n\n"),
    seats: [],
    judge: plainSeat("advisor", environment.roster.judge(model, "advisor.model")),
  })
  const chat = await conversationFor(environment, historyBudget(common, common.judge))
  const input: AdvisorInput = { ...common, chat: { ...chat, isForOneTurn: true }, system, byUser: false }
  const started = startRun(environment, advisorProtocol, input, {
    precondition: (runs) => refuseIfUsedUp(runs, environment.host.chat, max_calls),
  })
  const { state } = started
  if (debug)
    console.error(
      `[moot advisor] run ${state.id} asks ${input.judge.models[0].id}, with ${chat.text.length} characters of the chat`,
    )
  const reply = await replyWhenDone(started, context, debug)
  const advice = verdictOf(state)
  return advice && !debug ? { ...reply, text: guidance(state, advice) } : reply
}
