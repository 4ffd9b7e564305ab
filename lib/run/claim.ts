import type { Owner } from "../log/events.ts"
import type { RunState } from "../log/fold.ts"
import type { Log } from "../log/log.ts"
import { statusOf, thisProcess } from "../log/owner.ts"
import { requestStop } from "../log/signals.ts"
import { Refusal } from "../rules/refusal.ts"
import { Journal } from "./journal.ts"
import { STOPPED } from "./request.ts"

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

export function resumeRun(log: Log, state: RunState, chat: string | null): Journal {
  refuseIfRunning(state)
  const journal = new Journal(log, state)
  journal.append({ type: "run.resumed", ...claimFor(chat) })
  return journal
}

/** Asks a run's process to pause it. If that gives no sign, the run is paused from here, which fences the process out. */
export async function stopRun(log: Log, running: RunState): Promise<RunState> {
  requestStop(log, running.id, running.events.length)
  for (const deadline = Date.now() + ACKNOWLEDGE_MS; ; await Bun.sleep(50)) {
    const state = log.read(running.id)
    if (statusOf(state) !== "running") return state
    if (Date.now() < deadline) continue
    new Journal(log, state).append({ type: "run.paused", ...STOPPED })
    return state
  }
}
