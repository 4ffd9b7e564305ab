import * as v from "valibot"
import { Exit } from "../../../log/events.ts"
import { Count } from "../../../log/input.ts"
import { Edit } from "../../../replies/edits.ts"
import { SEVERITIES } from "../settings.ts"

export const Severity = v.picklist(SEVERITIES)
export type Severity = v.InferOutput<typeof Severity>

export const CHECK_RESULTS = ["confirmed", "refuted", "unsure", "dismissed"] as const

export const Finding = v.object({
  title: v.string(),
  severity: Severity,
  file: v.string(),
  line: v.nullable(Count),
  quote: v.string(),
  why: v.string(),
  fix: v.string(),
  /** A shell script that exits 0 when the behaviour is right. */
  script: v.optional(v.string()),
  /** Its patch, for its own file. */
  edits: v.optional(v.array(Edit)),
})
export type Finding = v.InferOutput<typeof Finding>

/** `unread` counts the blocks that could not be read. */
export const Findings = v.object({
  kind: v.literal("findings"),
  findings: v.array(Finding),
  unread: v.optional(Count, 0),
})
export type Findings = v.InferOutput<typeof Findings>

export const Check = v.object({
  kind: v.literal("check"),
  result: v.picklist(CHECK_RESULTS),
  severity: v.optional(Severity),
})
export type Check = v.InferOutput<typeof Check>

/** A finding, with who raised it. Code has no model. */
export const Raised = v.object({ ...Finding.entries, seat: v.string(), model: v.optional(v.string()) })
export type Raised = v.InferOutput<typeof Raised>

export const Anchor = v.object({
  /** Hashes of the quoted lines, and of the line on either side. */
  code: v.array(v.string()),
  around: v.tuple([v.string(), v.string()]),
  /** A hash of the lines that lead up to them in their function, and which of the file's identical places this is. */
  block: v.optional(v.object({ hash: v.string(), nth: Count, of: Count })),
})
export type Anchor = v.InferOutput<typeof Anchor>

const Standing = v.picklist([
  // No check has been made, or it failed.
  "unchecked",
  // The checker was unsure, or the review had used up its checks.
  "unsettled",
  // The files have been edited since it was raised.
  "outdated",
  // Only a reading of the whole change can tell whether the change brings it in.
  "doubtful",
  // Code raised it.
  "certain",
  "corroborated",
  "confirmed",
  "refuted",
  "fixed",
  // It was doubtful, and the reading of the whole change did not raise it.
  "outside",
])
export type Standing = v.InferOutput<typeof Standing>

/** How a claim stands to the team's dismissals. Only a checker can tell whether one that is `near` means the same fault. */
const DismissalLink = v.variant("kind", [
  v.object({ kind: v.literal("none") }),
  v.object({ kind: v.literal("exact"), id: v.string() }),
  v.object({ kind: v.literal("near"), keys: v.array(v.string()), answer: v.picklist(["pending", "same", "other"]) }),
])
export type DismissalLink = v.InferOutput<typeof DismissalLink>

/** What code saw when it ran a finding's script in fresh copies. */
export const Proof = v.object({
  // In turn: it failed twice and passed with the patch; passed twice; passed once; had no patch that fits; failed with it too.
  result: v.picklist(["proved", "passes", "flaky", "no_patch", "patch_fails", "not_run"]),
  /** Its run on the change. */
  exit: Exit,
  output: v.string(),
  /** The patch as a unified diff, or "" if none fits. */
  diff: v.string(),
  /** Its run where the change starts from, if it was proved. */
  base: v.nullable(v.object({ exit: Exit, output: v.string() })),
})
export type Proof = v.InferOutput<typeof Proof>

/** One reviewer's finding, placed in the code. */
export const Claim = v.object({
  ...Raised.entries,
  /** Its quote is really there. */
  verified: v.boolean(),
  anchor: v.optional(Anchor),
  standing: Standing,
  dismissal: DismissalLink,
  /** The numbered lines around it, while it waits for a check. */
  code: v.optional(v.string()),
  check: v.optional(v.object({ seat: v.string(), evidence: v.string() })),
  proof: v.optional(Proof),
  /** It was proved before the latest edits, and then stood like this. */
  provedAs: v.optional(Standing),
  /** Its file, as it was when it was last proved. */
  provedOn: v.optional(v.object({ tree: v.pipe(v.string(), v.hexadecimal()), file: v.string() })),
})
export type Claim = v.InferOutput<typeof Claim>

/** Claims that are shown under one number. Each stands or falls by itself. */
export const Issue = v.object({
  number: Count,
  id: v.string(),
  /** No earlier review of the change had it open. */
  isNew: v.boolean(),
  claims: v.tupleWithRest([Claim], Claim),
})
export type Issue = v.InferOutput<typeof Issue>

export function mapClaims({ claims: [first, ...rest], ...issue }: Issue, change: (claim: Claim) => Claim): Issue {
  return { ...issue, claims: [change(first), ...rest.map(change)] }
}

/** The issue with only these claims, or nothing if there are none. */
export function withClaims(issue: Omit<Issue, "claims">, [first, ...rest]: readonly Claim[]): Issue[] {
  return first ? [{ ...issue, claims: [first, ...rest] }] : []
}
