import type { HostFailure } from "../../../engine/index.ts"
import { finishFailure, httpFailure, isPassingStreamError } from "../failures.ts"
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
      return { kind: "provider_error", message: message.replace(/\n.*/s, ""), transient: isPassingStreamError(message) }
  }
}

/** OpenCode's own first back-off is shorter than this, so a longer wait is the provider's Retry-After. */
const HOST_BACKOFF_MS = 3000

/** A retry notice has no status code, only the provider's error text. Both kinds get the same treatment. */
export function retryFailure(message: string, waitMs: number): HostFailure {
  if (/timed out/i.test(message) && !/gateway|upstream/i.test(message)) return { kind: "timeout", message }
  const kind = /\b429\b|\brate|too many|quota|limit|slow down|throttl/i.test(message) ? "rate_limit" : "provider_error"
  const wait = waitMs > HOST_BACKOFF_MS ? ` (retry after ${Math.round(waitMs / 1000)} s)` : ""
  return { kind, message: message + wait, transient: true, retryAfterMs: waitMs }
}
