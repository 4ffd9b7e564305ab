import type { Claim, Ruling, Severity } from "../schema.ts"
import { SEVERITIES } from "../schema.ts"

/* What became of each claim, and what that makes of the change. */

export type ClaimState = NonNullable<Claim["standing"]> | "refuted" | "dismissed"

export interface Judged {
  severity: Severity
  state: ClaimState
  /** It is a reason for `request_changes`. */
  blocks: boolean
}

export function isBlocking({ severity }: { severity: Severity }): boolean {
  return severity !== "minor"
}

export function stands({ state }: { state: ClaimState }): boolean {
  return state !== "refuted" && state !== "fixed" && state !== "dismissed"
}

export function judged(claim: Claim, ruling: Ruling | undefined): Judged {
  const { result = null } = ruling ?? {}
  const ruled = result === null || result === "unsure" ? (claim.standing ?? "unchecked") : result
  const state = claim.dismissed && ruled !== "fixed" ? "dismissed" : ruled
  const isLowered = ruling?.severity && SEVERITIES.indexOf(ruling.severity) > SEVERITIES.indexOf(claim.severity)
  const severity = (isLowered && ruling.severity) || claim.severity
  // A blocking claim that nobody settled still blocks if its quote is real.
  return {
    state,
    severity,
    blocks: isBlocking({ severity }) && stands({ state }) && (state === "confirmed" || claim.verified),
  }
}

/** A review with a gap in it approves nothing. */
export function reviewVerdict(claims: readonly Judged[], complete: boolean): "approve" | "comment" | "request_changes" {
  if (claims.some(({ blocks }) => blocks)) return "request_changes"
  return complete && !claims.some(stands) ? "approve" : "comment"
}
