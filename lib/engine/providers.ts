import pLimit, { type LimitFunction } from "p-limit"
import { NO_RESUME } from "../render/failures.ts"
import type { ModelInfo } from "./host.ts"
import type { Limits } from "./request.ts"

/* What is particular to some providers. */

export const providerOf = (model: string): string => model.slice(0, model.indexOf("/"))

/** These serve one request at a time, from a small context, unless they are set up otherwise. */
export const isLocalServer = (provider: string): boolean => /^(?:ollama|lm-?studio)$/i.test(provider)

export const ZEN_ADVICE =
  "OpenCode Zen's free models answer only OpenCode's own agents, and refuse a seat, which has no shell. " +
  `${NO_RESUME} Connect a provider with /connect, then seat its models with /moot setup.`

export const isZenRefusal = (message: string): boolean => /free tier can only be used/i.test(message)

export function isZenFree({ id, price }: ModelInfo): boolean {
  return providerOf(id) === "opencode" && price === null
}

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
