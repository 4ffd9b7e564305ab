import { clock } from "../../base/clock.ts"
import type { Failure } from "../../log/events.ts"
import type { Limits } from "./request.ts"

export interface Deadline {
  /** Aborts with a `Failure` as its reason. */
  signal: AbortSignal
  begun(): void
  clear(): void
}

/** How long the turns of one batch are waited for. A silent seat is timed out only after enough others have answered. */
export class BatchTimeouts {
  #answers = 0
  #slowestMs = 0
  readonly #silent = new Set<() => void>()

  constructor(
    private readonly need: number,
    private readonly limits: Limits,
  ) {}

  answered(ms: number): void {
    this.#answers++
    this.#slowestMs = Math.max(this.#slowestMs, ms)
    for (const rearm of this.#silent) rearm()
  }

  deadline(timeoutMs = this.limits.turn_timeout_ms): Deadline {
    const controller = new AbortController()
    const startedAt = clock.now()
    const cutAt = (ms: number, what: string): (() => void) => {
      const failure: Failure = { kind: "timeout", message: `${what} after ${(ms / 1000).toFixed(1)} s` }
      return clock.after(Math.max(0, startedAt + ms - clock.now()), () => controller.abort(failure))
    }
    const cancelWhole = cutAt(timeoutMs, "no whole answer")
    let cancelSilence: (() => void) | undefined
    const rearm = (): void => {
      cancelSilence?.()
      if (this.#answers < this.need) return
      cancelSilence = cutAt(Math.max(this.limits.silence_ms, 3 * this.#slowestMs), "no response")
    }
    const begun = (): void => {
      cancelSilence?.()
      this.#silent.delete(rearm)
    }
    this.#silent.add(rearm)
    rearm()
    return {
      signal: controller.signal,
      begun,
      clear: () => {
        begun()
        cancelWhole()
      },
    }
  }
}
