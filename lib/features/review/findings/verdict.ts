import { SEVERITIES } from "../settings.ts"
import type { Claim, Severity, Standing } from "./schema.ts"

/* What became of each claim, and what that makes of the change. */

/** The strongest first. */
export const CLAIM_STATES = [
  "confirmed",
  "corroborated",
  "unchecked",
  "dismissed",
  "fixed",
  "outside",
  "refuted",
] as const
export type ClaimState = (typeof CLAIM_STATES)[number]

const STATES: Record<Standing, ClaimState> = {
  unchecked: "unchecked",
  unsettled: "unchecked",
  outdated: "unchecked",
  doubtful: "unchecked",
  certain: "confirmed",
  corroborated: "corroborated",
  confirmed: "confirmed",
  refuted: "refuted",
  fixed: "fixed",
  outside: "outside",
}

export function isAtLeast(severity: Severity, floor: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(floor)
}

export const leastGrave = (a: Severity, b: Severity): Severity => (isAtLeast(a, b) ? b : a)

export const isSerious = ({ severity }: { severity: Severity }): boolean => isAtLeast(severity, "major")

export function claimState({ standing, dismissal }: Claim): ClaimState {
  const isDismissed = dismissal.kind === "exact" || (dismissal.kind === "near" && dismissal.answer === "same")
  return isDismissed && standing !== "fixed" ? "dismissed" : STATES[standing]
}

export function isStanding(state: ClaimState): boolean {
  return state === "confirmed" || state === "corroborated" || state === "unchecked"
}

export const stands = (claim: Claim): boolean => isStanding(claimState(claim))

export const isProved = ({ proof }: Pick<Claim, "proof">): boolean => proof?.result === "proved"

/** A claim that nobody settled still blocks if its quote is real, or it is proved. */
export function blocks(claim: Claim, failOn: Severity): boolean {
  return (
    isAtLeast(claim.severity, failOn) &&
    stands(claim) &&
    (claimState(claim) === "confirmed" || claim.verified || isProved(claim))
  )
}

/** A review with a gap in it approves nothing. */
export function reviewVerdict(
  claims: readonly Claim[],
  failOn: Severity,
  isComplete: boolean,
): "approve" | "comment" | "request_changes" {
  if (claims.some((claim) => blocks(claim, failOn))) return "request_changes"
  return isComplete && !claims.some(stands) ? "approve" : "comment"
}
