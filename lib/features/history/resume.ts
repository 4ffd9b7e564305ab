import { Refusal } from "../../base/refusal.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { exitCodeOf, launch, replyFor } from "../../commands/launch.ts"
import type { LoadedRun, RunStore } from "../../engine/index.ts"
import { openEnvironment, openRuns, refuseIfRunning, refuseOtherFlow, resultOf, resumeRun } from "../../engine/index.ts"
import { statusOf } from "../../log/owner.ts"
import type { HistoryCall } from "./index.ts"

function alreadyFinished(runs: RunStore, state: LoadedRun, context: Context): Reply {
  const reply = replyFor(resultOf(state, runs), context)
  const paused = runs.readable(runs.log.unfinished()).find((run) => statusOf(run) === "paused" && !run.imported)
  const hint = paused ? ` Run ${paused.id} is paused; name it to resume it.` : ""
  return { ...reply, text: `Run ${state.id} had already finished.${hint}\n\n${reply.text}`, exit: exitCodeOf(state) }
}

export async function resume({ run }: HistoryCall<"resume">, context: Context): Promise<Reply> {
  using runs = await openRuns(context)
  const state = runs.read(run)
  const { id } = state
  if (state.ending) return alreadyFinished(runs, state, context)
  if (state.imported)
    throw new Refusal(`Run ${id} was imported, so it only replays. \`moot fork ${id}\` continues it on your models.`)
  if ((context.caller === "tool" || context.isModelsShell) && state.pause?.reason === "limit")
    throw new Refusal(
      `Run ${id} paused at its spending limit, which only the user can lift, with \`/moot resume ${id}\`.`,
    )
  refuseOtherFlow(state)
  refuseIfRunning(state)
  if (context.runFlags?.noChat && state.input.chat)
    throw new Refusal(`Run ${id} began with the chat. \`moot fork ${id} --no-chat\` goes on without it.`)
  const environment = await openEnvironment(context, state.protocol.settings)
  const intent = { ...state, recorded: [...state.turns.values()] }
  return await launch(context, environment, intent, () => resumeRun(environment, state))
}
