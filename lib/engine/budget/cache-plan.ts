import { clock } from "../../base/clock.ts"
import type { TurnId } from "../../log/events.ts"
import type { RunState } from "../../log/fold.ts"
import type { CacheUse } from "../turns/host.ts"
import type { TurnRequest } from "../turns/request.ts"
import { type Forecaster, forecastOf, withoutRecorded } from "./forecast.ts"

/* Which turns have their materials cached, where a provider charges extra for that. */

/** A cache lasts five minutes from its last use. */
const FRESH_MS = 270_000
/** No model caches less than about a thousand tokens. */
const SHORTEST_PREFIX = 4000

interface Entry extends Pick<CacheUse, "kept"> {
  usedAt: number
  isBeingWritten: boolean
}

/** Materials are written to a model's cache only if a turn that reads them is sure to follow. */
export class CachePlan {
  readonly #entries = new Map<string, Entry>()

  constructor(
    private readonly state: RunState,
    private readonly protocol: Forecaster,
  ) {}

  #isAskedAgain({ seat }: TurnId, model: string): boolean {
    const { input, turns } = this.state
    const left = withoutRecorded(forecastOf(this.protocol, input).turns, [...turns.values()])
    const sure = (name: string): number =>
      left.reduce(
        (sum, each) => sum + (each.seat.name === name && each.seat.models[0].id === model ? each.turns[0] : 0),
        0,
      )
    return sure(seat) > 1 || (seat !== input.judge.name && sure(input.judge.name) > 0)
  }

  /** Call `ended` when the attempt is over. */
  use(
    slot: TurnId,
    model: string,
    { prompt, sharedChars = 0 }: TurnRequest,
  ): CacheUse & { ended(wasAnswered: boolean): void } {
    const entry = this.#entries.get(model) ?? { usedAt: 0, isBeingWritten: false, kept: {} }
    this.#entries.set(model, entry)
    const isFresh = clock.now() - entry.usedAt < FRESH_MS
    // Turns that start together all miss, so only one of them pays for the writing.
    const writes =
      sharedChars >= SHORTEST_PREFIX && !isFresh && !entry.isBeingWritten && this.#isAskedAgain(slot, model)
    const isCached = writes || (sharedChars >= SHORTEST_PREFIX && isFresh)
    const startedAt = clock.now()
    entry.isBeingWritten ||= writes
    return {
      key: `moot-${this.state.id}`,
      prefix: isCached ? prompt.join("").slice(0, sharedChars) : "",
      kept: entry.kept,
      ended(wasAnswered) {
        if (writes) entry.isBeingWritten = false
        if (isCached && wasAnswered) entry.usedAt = Math.max(entry.usedAt, startedAt)
      },
    }
  }
}
