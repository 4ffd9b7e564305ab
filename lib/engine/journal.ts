import { setImmediate as nextTick } from "node:timers/promises"
import type { LoggedEvent, RunEvent } from "../log/events.ts"
import type { Payloads } from "../log/fold.ts"
import type { Log } from "../log/log.ts"
import { applyEvent } from "./apply.ts"
import type { LoadedRun } from "./protocol.ts"
import type { RunStore } from "./store.ts"

function stamp(events: readonly RunEvent[], after: number): LoggedEvent[] {
  return events.map((event, index) => ({ ...event, seq: after + index + 1, at: Date.now() }))
}

/** The writing end of one run. Its state changes only once an event is safely in the log. */
export class Journal<P extends Payloads = Payloads> {
  onEvent?: ((event: LoggedEvent, state: LoadedRun) => void) | undefined
  #waiting: { events: RunEvent[]; written: Promise<void> } | undefined

  constructor(
    readonly log: Log,
    readonly state: LoadedRun<P>,
  ) {}

  /** Creates a run from its first event, after the events that a fork inherits. */
  static create(runs: RunStore, first: RunEvent, inherited: readonly LoggedEvent[] = []): Journal {
    const id = crypto.randomUUID().slice(0, 8)
    const events = [
      ...inherited.map((event, index) => ({ ...event, seq: index + 1 })),
      ...stamp([first], inherited.length),
    ]
    const state = runs.decode(id, events)
    runs.log.append(id, events)
    return new Journal(runs.log, state)
  }

  /** Turns that start or end together share one write, since each write waits for the disk. */
  appendWithOthers(event: RunEvent): Promise<void> {
    if (!this.#waiting) {
      const events: RunEvent[] = []
      const written = nextTick().then(() => {
        this.#waiting = undefined
        this.append(...events)
      })
      this.#waiting = { events, written }
    }
    this.#waiting.events.push(event)
    return this.#waiting.written
  }

  append(...events: RunEvent[]): void {
    const stamped = stamp(events, this.state.events.length)
    const { log, state } = this
    log.write(() => {
      // If the log was deleted meanwhile, the whole run goes into the new one: it is paid for, and its id must lead somewhere.
      const isLost = log.reopenings > 0 && log.lastSeq(state.id) === 0
      log.append(state.id, isLost ? [...state.events, ...stamped] : stamped)
    })
    for (const event of stamped) {
      applyEvent(this.state, event)
      this.onEvent?.(event, this.state)
    }
  }
}
