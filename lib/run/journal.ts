import type { Event, Stamped } from "../log/events.ts"
import { apply, fold, type RunState } from "../log/fold.ts"
import type { Log } from "../log/log.ts"

function stamp(events: readonly Event[], after: number): Stamped[] {
  return events.map((event, index) => ({ ...event, seq: after + index + 1, at: Date.now() }))
}

/** The writing end of one run. Its state changes only once an event is safely in the log. */
export class Journal {
  onEvent?: ((event: Stamped, state: RunState) => void) | undefined

  constructor(
    readonly log: Log,
    readonly state: RunState,
  ) {}

  /** Creates a run from its first event, after the events that a fork inherits. */
  static create(log: Log, first: Event, inherited: readonly Stamped[] = []): Journal {
    const id = crypto.randomUUID().slice(0, 8)
    const events = [
      ...inherited.map((event, index) => ({ ...event, seq: index + 1 })),
      ...stamp([first], inherited.length),
    ]
    log.append(id, events)
    return new Journal(log, fold(id, events))
  }

  append(...events: Event[]): void {
    const stamped = stamp(events, this.state.events.length)
    this.log.append(this.state.id, stamped)
    for (const event of stamped) {
      apply(this.state, event)
      this.onEvent?.(event, this.state)
    }
  }
}
