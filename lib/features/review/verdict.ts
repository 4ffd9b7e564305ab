import type { CheckResult, Severity } from "./schema.ts"

/** One claim, and what became of it. */
export interface Judged {
  severity: Severity
  verified: boolean
  check: CheckResult | null
}

export function isBlocking({ severity }: Pick<Judged, "severity">): boolean {
  return severity !== "minor"
}

/** A blocking finding that nobody settled still blocks if its quote is real. */
export function blocksChange(issue: Judged): boolean {
  return isBlocking(issue) && issue.check !== "refuted" && (issue.check === "confirmed" || issue.verified)
}

/** A review with a gap in it approves nothing. */
export function reviewVerdict(claims: readonly Judged[], complete: boolean): "approve" | "comment" | "request_changes" {
  if (claims.some(blocksChange)) return "request_changes"
  return complete && claims.every(({ check }) => check === "refuted") ? "approve" : "comment"
}
