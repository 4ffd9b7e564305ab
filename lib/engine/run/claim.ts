import { clock, sleep } from "../../base/clock.ts"
import { Refusal } from "../../base/refusal.ts"
import type { Owner } from "../../log/events.ts"
import type { RunState } from "../../log/fold.ts"
import { statusOf, thisProcess } from "../../log/owner.ts"
import { requestStop } from "../../log/signals.ts"
import { STOPPED } from "../turns/request.ts"
import { Journal } from "./journal.ts"
import type { LoadedRun } from "./protocol.ts"
import type { RunStore } from "./store.ts"

/* Who holds a run. Appending is the only way to take one up, so of two rivals exactly one gets it. */

const ACKNOWLEDGE_MS = 3000

export function claimFor(chat: string | null): { owner: Owner; chat: string | null } {
  return { owner: thisProcess(), chat }
}

export function refuseIfRunning(state: RunState): void {
  if (statusOf(state) !== "running") return
  throw new Refusal(
    `Run ${state.id} is running in process ${state.owner?.pid}. Wait for it, or stop it with \`moot stop ${state.id}\`.`,
  )
}

/** Asks a run's process to pause it. If that gives no sign, the run is paused from here, which fences the process out. */
export async function stopRun(runs: RunStore, running: RunState): Promise<LoadedRun> {
  requestStop(runs.log, running.id, running.events.length)
  for (const deadline = clock.now() + ACKNOWLEDGE_MS; ; await sleep(50)) {
    const state = runs.read(running.id)
    if (statusOf(state) !== "running") return state
    if (clock.now() < deadline) continue
    new Journal(runs.log, state).append({ type: "run.paused", ...STOPPED })
    return state
  }
}
