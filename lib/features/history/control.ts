import { Refusal } from "../../base/refusal.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { exitCodeOf, launch, replyFor } from "../../commands/launch.ts"
import type { LoadedRun, RunStore } from "../../engine/index.ts"
import {
  openEnvironment,
  openRuns,
  refuseIfRunning,
  refuseOtherFlow,
  resultOf,
  resumeRun,
  stopRun,
} from "../../engine/index.ts"
import { fold, UnreadableRun } from "../../log/fold.ts"
import { forgetRun } from "../../log/forget.ts"
import { Log } from "../../log/log.ts"
import { statusOf } from "../../log/owner.ts"
import { listingJson } from "../../render/json.ts"
import type { HistoryCall } from "./index.ts"

/* Stops, resumes and deletes runs. Each first asks whether a process holds the run. */

export async function stop({ run }: HistoryCall<"stop">, context: Context): Promise<Reply> {
  using runs = await openRuns(context)
  const named = run ? runs.read(run) : null
  // Without a name the user means the run that is going, which after a resume need not be the newest.
  const candidates = named ? [named].values() : runs.readable(runs.log.unfinished())
  const running = candidates.find((state) => statusOf(state) === "running")
  if (!running) {
    const text = named ? `Run ${named.id} is already ${statusOf(named)}.\n` : "No run is going.\n"
    return { text, json: () => named && listingJson(named) }
  }
  const state = await stopRun(runs, running)
  const next = state.ending ? "had just finished" : `is paused. Continue it with \`moot resume ${state.id}\``
  return { text: `Run ${state.id} ${next}.\n`, json: () => listingJson(state) }
}

function replyAlreadyFinished(runs: RunStore, state: LoadedRun, context: Context): Reply {
  const reply = replyFor(resultOf(state, runs), context)
  const paused = runs.readable(runs.log.unfinished()).find((run) => statusOf(run) === "paused" && !run.imported)
  const hint = paused ? ` Run ${paused.id} is paused; name it to resume it.` : ""
  return { ...reply, text: `Run ${state.id} had already finished.${hint}\n\n${reply.text}`, exit: exitCodeOf(state) }
}

export async function resume({ run }: HistoryCall<"resume">, context: Context): Promise<Reply> {
  using runs = await openRuns(context)
  const state = runs.read(run)
  const { id } = state
  if (state.ending) return replyAlreadyFinished(runs, state, context)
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
  return await launch(environment, intent, () => resumeRun(environment, state))
}

/** Reads only the events' envelopes, since a run of an unknown kind may still be running in a newer version. */
function refuseIfAlive(log: Log, id: string): void {
  try {
    refuseIfRunning(fold(id, log.events(id)))
  } catch (error) {
    if (!(error instanceof UnreadableRun)) throw error
  }
}

export function forget({ run }: HistoryCall<"forget">, { project }: Context): Reply {
  using log = new Log(project.root)
  const id = log.resolve(run)
  refuseIfAlive(log, id)
  const wiped = forgetRun(log, id)
  const caveat = wiped
    ? ""
    : " Some of its text is still in the file, which another program has open or which needs a newer SQLite."
  return { text: `Forgot run ${id}.${caveat}\n`, json: () => ({ id, wiped }) }
}
