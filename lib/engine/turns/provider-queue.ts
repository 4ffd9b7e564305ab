import pLimit, { type LimitFunction } from "p-limit"
import { isLocalServer, providerOf } from "../../base/providers.ts"
import type { Limits } from "./request.ts"

/** All the runs of a process share a provider's queue, as they share the provider. */
const queues = new Map<string, LimitFunction>()

/** Waits for the provider to have room. A request's deadlines start only then. */
export function inProviderTurn<T>(
  model: string,
  setting: Limits["provider_concurrency"],
  signal: AbortSignal,
  request: () => Promise<T>,
): Promise<T> {
  const provider = providerOf(model)
  const most = (typeof setting === "number" ? setting : setting[provider]) ?? (isLocalServer(provider) ? 1 : null)
  if (most === null) return request()
  const queue = queues.get(provider) ?? pLimit(most)
  queue.concurrency = most
  queues.set(provider, queue)
  return new Promise((resolve, reject) => {
    const leave = (): void => reject(signal.reason)
    signal.addEventListener("abort", leave)
    const inTurn = (): Promise<T> => {
      signal.removeEventListener("abort", leave)
      signal.throwIfAborted()
      return request()
    }
    queue(inTurn).then(resolve, reject)
  })
}
