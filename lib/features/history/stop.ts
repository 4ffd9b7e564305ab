import type { Context, Reply } from "../../commands/command.ts"
import { openRuns, stopRun } from "../../engine/index.ts"
import { statusOf } from "../../log/owner.ts"
import { listingJson } from "../../render/json.ts"
import type { HistoryCall } from "./index.ts"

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
