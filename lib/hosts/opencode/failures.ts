import type { HostFailure } from "../../engine/index.ts"

export function httpFailure(status: number | undefined, message: string, retryAfterMs?: number): HostFailure {
  const said = status ? `HTTP ${status}: ${message}` : message
  if (status === 401 || status === 402 || status === 403) return { kind: "auth", message: said }
  if (status === 429) return { kind: "rate_limit", message: said, transient: true, retryAfterMs }
  const transient = status === undefined || status === 408 || status >= 500
  return { kind: "provider_error", message: said, transient, retryAfterMs }
}

/** Only a reply that the model itself brought to an end is an answer. */
export function finishFailure(finish: string | undefined): HostFailure | undefined {
  if (finish === "stop") return undefined
  if (finish === "length") return { kind: "truncated", message: "the reply reached the model's output limit" }
  if (finish === "content-filter")
    return { kind: "filtered", message: "the provider's content filter blocked the reply" }
  const message = `the response ended with the finish reason "${finish ?? "none"}"`
  return { kind: "provider_error", message, transient: true }
}

/** A provider names these kinds of error inside a stream that began well. They can pass, as a 500 can. */
export function isPassingStreamError(message: string): boolean {
  return /\b(?:overloaded|api|server)_error\b/.test(message)
}
