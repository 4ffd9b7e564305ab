import { setClock } from "../../lib/base/clock.ts"

/** Stops the engine's clock in this process until the end of the scope. Only `advance` moves it. */
export function stoppedClock() {
  let now = Date.now()
  const timers = new Set()
  setClock({
    now: () => now,
    after(ms, callback) {
      const timer = { at: now + ms, callback }
      timers.add(timer)
      return () => timers.delete(timer)
    },
  })
  return {
    /** How long each timer has left, the nearest first. */
    waits: () => [...timers].map(({ at }) => at - now).sort((a, b) => a - b),
    advance(ms) {
      now += ms
      for (const timer of [...timers].sort((a, b) => a.at - b.at))
        if (timer.at <= now && timers.delete(timer)) timer.callback()
    },
    [Symbol.dispose]: () => setClock(),
  }
}
