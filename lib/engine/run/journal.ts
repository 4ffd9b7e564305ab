import type { LoggedEvent, RunEvent } from "../../log/events.ts"
import { apply, type RunState } from "../../log/fold.ts"
import type { Log } from "../../log/log.ts"
import { withoutReasoning } from "../../replies/reasoning.ts"

/** Folds an event into a run. The event keeps a reply as it came, and all else sees the answer without its reasoning. */
export function applyEvent(state: RunState, event: LoggedEvent): void {
  apply(state, event)
  const turn = event.type === "turn.ended" ? state.turns.get(event.key) : undefined
  if (turn?.outcome?.ok) turn.outcome = { ...turn.outcome, text: withoutReasoning(turn.outcome.text) }
}

/** The writing end of one run. Its state changes only once an event is safely in the log. */
export class Journal<State extends RunState = RunState> {
  onEvent?: ((event: LoggedEvent) => void) | undefined

  constructor(
    readonly log: Log,
    readonly state: State,
  ) {}

  append(...events: RunEvent[]): void {
    const { log, state } = this
    const stamped = events.map((event, index) => ({ ...event, seq: state.events.length + index + 1, at: Date.now() }))
    log.write(() => {
      // If the log was deleted meanwhile, the whole run goes into the new one: it is paid for, and its id must lead somewhere.
      const isLost = log.reopenings > 0 && log.lastSeq(state.id) === 0
      log.append(state.id, isLost ? [...state.events, ...stamped] : stamped)
    })
    for (const event of stamped) {
      applyEvent(this.state, event)
      this.onEvent?.(event)
    }
  }
}
