import type { Ending, Pause } from "../log/events.ts"
import { Overtaken } from "../log/log.ts"
import { stopRequested } from "../log/signals.ts"
import { messageOf } from "../rules/refusal.ts"
import { Attempts, type Conditions } from "./attempts.ts"
import type { Host } from "./host.ts"
import type { Journal } from "./journal.ts"
import { Policy } from "./policy.ts"
import { Paused, STOPPED } from "./request.ts"
import { Run } from "./run.ts"
import { Sessions } from "./sessions.ts"

const STOP_POLL_MS = 100

export interface Drive extends Conditions {
  host: Host
  keepSessions: boolean
}

/** Calls a protocol on a run that this process has just claimed, until the run finishes or pauses. */
export async function drive(journal: Journal, protocol: (run: Run) => Promise<Ending>, options: Drive): Promise<void> {
  const { log, state } = journal
  const controller = new AbortController()
  const { signal } = controller
  const halt = (fault: unknown): void => controller.abort(fault)
  const stop = (): void => halt(new Paused(STOPPED))
  if (options.signal.aborted) stop()
  options.signal.addEventListener("abort", stop)

  const claimedAt = state.events.length
  const poll = setInterval(() => {
    try {
      if (stopRequested(log, state.id, claimedAt)) stop()
    } catch (error) {
      halt(error)
    }
  }, STOP_POLL_MS)

  const sessions = new Sessions(options.host, log, options.keepSessions)
  const policy = new Policy(new Attempts(journal, sessions, { ...options, signal }), signal)
  try {
    sessions.removeAbandoned()
    const ending = await protocol(new Run(journal, policy, options.limits, halt))
    journal.append({ type: "run.finished", ...ending })
  } catch (error) {
    if (error instanceof Overtaken) throw error
    const pause: Pause = error instanceof Paused ? error.pause : { reason: "error", detail: messageOf(error) }
    journal.append({ type: "run.paused", ...pause })
  } finally {
    clearInterval(poll)
    options.signal.removeEventListener("abort", stop)
    await sessions.settled()
  }
}
