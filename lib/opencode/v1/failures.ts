import type { HostFailure } from "../../run/host.ts"
import { finishFailure, httpFailure } from "../failures.ts"
import type { HostError } from "./api.ts"

export function errorFailure({ name, data: { message = name, statusCode } }: HostError): HostFailure | undefined {
  switch (name) {
    case "APIError":
      return httpFailure(statusCode, message)
    case "ProviderAuthError":
      return { kind: "auth", message }
    case "ContextOverflowError":
      return { kind: "overflow", message }
    case "ContentFilterError":
      return finishFailure("content-filter")
    case "MessageOutputLengthError":
      return finishFailure("length")
    case "MessageAbortedError":
      return { kind: "cancelled", message: "its session was aborted in OpenCode" }
    default:
      return { kind: "provider_error", message: message.split("\n")[0] ?? name }
  }
}

/** OpenCode's first back-off is 2 to 2.5 s. A wait outside that is the provider's own Retry-After. */
const HOST_BACKOFF_MS = { from: 1900, to: 2600 }

/** A retry notice has no status code, only the provider's error text. Both kinds get the same treatment. */
export function retryFailure(message: string, waitMs: number): HostFailure {
  if (/timed out|timeout/i.test(message) && !/gateway|upstream/i.test(message)) return { kind: "timeout", message }
  const kind = /\b429\b|rate|too many|quota|limit|slow down|throttl/i.test(message) ? "rate_limit" : "provider_error"
  const asked = waitMs < HOST_BACKOFF_MS.from || waitMs > HOST_BACKOFF_MS.to
  const wait = asked && waitMs > HOST_BACKOFF_MS.to ? ` (retry after ${Math.round(waitMs / 1000)} s)` : ""
  return {
    kind,
    message: message + wait,
    transient: true,
    retryAfterMs: kind === "rate_limit" || asked ? waitMs : undefined,
  }
}
