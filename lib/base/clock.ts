export interface Clock {
  now(): number
  /** Returns a function that cancels the call. */
  after(ms: number, callback: () => void): () => void
}

const SYSTEM_CLOCK: Clock = {
  now: () => Date.now(),
  after(ms, callback) {
    const timer = setTimeout(callback, ms)
    return () => clearTimeout(timer)
  },
}

/** The time behind the engine's waits and deadlines. */
export let clock = SYSTEM_CLOCK

/** For tests, which move a clock of their own instead of waiting. No argument restores the system's. */
export function setClock(replacement = SYSTEM_CLOCK): void {
  clock = replacement
}

/** Rejects with the signal's reason if that aborts first. */
export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  signal?.throwIfAborted()
  const { promise, resolve } = Promise.withResolvers<unknown>()
  const cancel = clock.after(ms, () => resolve(null))
  signal?.addEventListener("abort", resolve)
  await promise
  cancel()
  signal?.removeEventListener("abort", resolve)
  signal?.throwIfAborted()
}
