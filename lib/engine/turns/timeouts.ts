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
    const startedAt = Date.now()
    const cutAt = (ms: number, what: string): Timer => {
      const failure: Failure = { kind: "timeout", message: `${what} after ${(ms / 1000).toFixed(1)} s` }
      return setTimeout(() => controller.abort(failure), Math.max(0, startedAt + ms - Date.now()))
    }
    const whole = cutAt(timeoutMs, "no whole answer")
    let silence: Timer | undefined
    const rearm = (): void => {
      clearTimeout(silence)
      if (this.#answers < this.need) return
      silence = cutAt(Math.max(this.limits.silence_ms, 3 * this.#slowestMs), "no response")
    }
    const begun = (): void => {
      clearTimeout(silence)
      this.#silent.delete(rearm)
    }
    this.#silent.add(rearm)
    rearm()
    return {
      signal: controller.signal,
      begun,
      clear: () => {
        begun()
        clearTimeout(whole)
      },
    }
  }
}
