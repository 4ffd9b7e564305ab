import { messageOf } from "../../base/refusal.ts"
import type { Pause } from "../../log/events.ts"
import { Overtaken } from "../../log/log.ts"
import { stopRequested } from "../../log/signals.ts"
import { removeLeftoverCopies } from "../../workspace/copy/folders.ts"
import { Allowance } from "../budget/allowance.ts"
import { CachePlan } from "../budget/cache-plan.ts"
import { Attempts } from "../turns/attempts.ts"
import { FailurePolicy } from "../turns/failure-policy.ts"
import { Paused, STOPPED } from "../turns/request.ts"
import { Sessions } from "../turns/sessions.ts"
import type { RunEnvironment } from "./environment.ts"
import type { Journal } from "./journal.ts"
import type { LoadedRun } from "./protocol.ts"
import { research } from "./research.ts"
import { Run } from "./run.ts"

const STOP_POLL_MS = 100

/** Calls the protocol of a run that this process has just claimed, until the run finishes or pauses. */
export async function execute(
  journal: Journal<LoadedRun>,
  environment: RunEnvironment,
  keepSessions: boolean,
): Promise<void> {
  const { log, state } = journal
  const { context, settings, host, catalog, mask } = environment
  const controller = new AbortController()
  const { signal } = controller
  const halt = (fault: unknown): void => controller.abort(fault)
  const stop = (): void => halt(new Paused(STOPPED))
  if (context.signal.aborted) stop()
  context.signal.addEventListener("abort", stop)

  const claimedAt = state.events.length
  const poll = setInterval(() => {
    try {
      if (stopRequested(log, state.id, claimedAt)) stop()
    } catch (error) {
      halt(error)
    }
  }, STOP_POLL_MS)

  const overrides = state.protocol.overrides?.(settings)
  const limits = { ...settings.limits, turn_timeout_ms: overrides?.turnTimeoutMs ?? settings.limits.turn_timeout_ms }
  // Another machine's run must not run code on this one.
  await using sandbox = state.input.prove && !state.foreign ? environment.openSandbox(overrides) : undefined
  const workspaces = environment.workspaces.withSandbox(sandbox)
  const sessions = new Sessions(host, log, overrides?.keepSessions ?? keepSessions)
  const cleaning = removeLeftoverCopies(context.env)
  const allowance = context.allowance ?? new Allowance()
  const caches = new CachePlan(state, state.protocol)
  const options = { limits, allowance, models: catalog.models, workspaces, caches, signal }
  const attempts = new Attempts(journal, sessions, options)
  try {
    sessions.removeAbandoned()

    const run = new Run(journal, new FailurePolicy(attempts, signal), limits, controller)
    const { researcher } = state.input
    const input = researcher ? { ...state.input, research: await research(run, state, researcher) } : state.input
    journal.append({ type: "run.finished", ...(await state.protocol.run(run, input, workspaces)) })
  } catch (error) {
    if (error instanceof Overtaken) throw error
    const pause: Pause =
      error instanceof Paused ? error.pause : { reason: "error", detail: mask.applyToError(messageOf(error)) }
    journal.append({ type: "run.paused", ...pause })
  } finally {
    clearInterval(poll)
    context.signal.removeEventListener("abort", stop)
    await Promise.allSettled([cleaning])
    await sessions.settled()
  }
}
