import { existsSync } from "node:fs"
import { logPath } from "../../lib/log/database.ts"
import { Log } from "../../lib/log/log.ts"

/**
 * Tells which turn a provider's request belongs to. Each attempt is in the log before it is sent, with its exact prompt,
 * so scripts can go by seat, phase and round, and no test depends on how a prompt is worded.
 */
export function turnFinder() {
  const roots = []
  const runs = new Map()

  function eventsOfOpenRuns(root) {
    if (!existsSync(logPath(root))) return []
    using log = new Log(root)
    return log.unfinished().map((id) => {
      const known = runs.get(root + id) ?? []
      known.push(...log.events(id, known.length))
      runs.set(root + id, known)
      return known
    })
  }

  function find(model, prompt, isFirstRequest) {
    const attempts = roots.flatMap(eventsOfOpenRuns).flatMap((events) =>
      events
        .slice(-200)
        .filter(
          (event) =>
            event.type === "turn.started" && event.model.id.endsWith(`/${model}`) && event.prompt.join("") === prompt,
        )
        .map((event) => ({ event, events })),
    )
    // Seats of one model may be asked the very same thing.
    const { event, events } =
      attempts.findLast((each) => Boolean(each.event.isTaken) !== isFirstRequest) ?? attempts.at(-1) ?? {}
    if (!event) return {}
    event.isTaken = true
    return {
      seat: event.seat,
      phase: event.phase,
      round: event.round,
      key: event.key,
      input: events.findLast(({ input }) => input).input,
    }
  }

  return { roots, find }
}
