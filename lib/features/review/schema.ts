import * as v from "valibot"
import type { PayloadsOf } from "../../engine/protocol.ts"
import { Count, inputFields } from "../../log/input.ts"

const ChangedFile = v.object({
  path: v.string(),
  patch: v.string(),
  /** Where it was, if the change moves it. */
  oldPath: v.optional(v.string()),
  /** Git's id of the text that the patch starts from. */
  oldObject: v.optional(v.string()),
  /** Of the file after the change. */
  hash: v.optional(v.string()),
  /** Format 1 stored that file itself. */
  text: v.optional(v.string()),
})
export type ChangedFile = v.InferOutput<typeof ChangedFile>

/** Gravest first. */
export const SEVERITIES = ["critical", "major", "minor"] as const
export type Severity = (typeof SEVERITIES)[number]

export const CHECK_RESULTS = ["confirmed", "refuted", "unsure", "dismissed"] as const
export type CheckResult = (typeof CHECK_RESULTS)[number]

export const Finding = v.object({
  title: v.string(),
  severity: v.picklist(SEVERITIES),
  file: v.string(),
  line: v.nullable(Count),
  quote: v.string(),
  why: v.string(),
  fix: v.string(),
})
export type Finding = v.InferOutput<typeof Finding>

/** `unread` counts the blocks that could not be read. */
export const Findings = v.object({
  kind: v.literal("findings"),
  findings: v.array(Finding),
  unread: v.optional(Count, 0),
})
export type Findings = v.InferOutput<typeof Findings>

const Check = v.object({
  kind: v.literal("check"),
  result: v.picklist(CHECK_RESULTS),
  severity: v.optional(v.picklist(SEVERITIES)),
})
export type Check = v.InferOutput<typeof Check>

/** Hashes of some lines, and of the line on either side. */
const Anchor = v.object({ code: v.array(v.string()), around: v.tuple([v.string(), v.string()]) })
export type Anchor = v.InferOutput<typeof Anchor>

/** A finding, placed in the code. */
const Claim = v.object({
  ...Finding.entries,
  seat: v.string(),
  verified: v.boolean(),
  /** The numbered lines around it, for its check. */
  code: v.optional(v.string()),
  /** Code raised it, so it needs no check. */
  certain: v.optional(v.boolean()),
  /** The model that raised it. */
  model: v.optional(v.string()),
  /** The issue's id, on its first claim. */
  id: v.optional(v.string()),
  anchor: v.optional(Anchor),
  /** How it stands with no further check. */
  standing: v.optional(v.picklist(["confirmed", "corroborated", "unchecked", "fixed"])),
  /** The earlier review that first raised it, and the turn that has checked it again. */
  since: v.optional(v.string()),
  checkedIn: v.optional(v.string()),
  /** The id of the dismissal that covers it, or those of the dismissals that are only on the same code. */
  dismissed: v.optional(v.string()),
  nearDismissed: v.optional(v.array(v.string())),
  wasDismissed: v.optional(v.boolean()),
})
export type Claim = v.InferOutput<typeof Claim>

/** Claims that say the same thing, the gravest first. */
const Issue = v.tupleWithRest([Claim], Claim)
export type Issue = v.InferOutput<typeof Issue>

export const Dismissal = v.object({
  id: v.string(),
  file: v.string(),
  line: v.nullable(Count),
  title: v.string(),
  reason: v.string(),
  wordings: v.array(v.string()),
  anchor: v.optional(Anchor),
})
export type Dismissal = v.InferOutput<typeof Dismissal>

const ReviewInput = v.object({
  ...inputFields,
  folder: v.string(),
  base: v.nullable(v.string()),
  /** What is reviewed, in words. */
  covers: v.optional(v.string()),
  from: v.optional(v.string()),
  /** Where the staged, the committed or the saved text is not the one that is reviewed. */
  differs: v.optional(v.array(v.string())),
  rules: v.optional(v.string(), ""),
  checksAll: v.optional(v.boolean(), true),
  /** One that `isOwn` is new with this change. */
  dismissals: v.optional(v.array(v.object({ ...Dismissal.entries, isOwn: v.boolean() })), []),
  isAuto: v.optional(v.boolean(), false),
  /** Reviews with the same key build on each other. */
  memory: v.optional(v.string()),
  /** What it takes over from the review before: the reviewers get only `delta`. */
  later: v.optional(
    v.object({ after: v.string(), delta: v.array(ChangedFile), isUnchanged: v.boolean(), carried: v.array(Issue) }),
  ),
  status: v.string(),
  changes: v.array(ChangedFile),
  /** Those that the change adds. */
  credentials: v.optional(
    v.array(v.object({ file: v.string(), line: Count, quote: v.string(), kind: v.string() })),
    [],
  ),
  /** A `gap` is code that should have been reviewed, unlike a secret or a lock file. */
  leftOut: v.array(v.object({ path: v.string(), reason: v.string(), gap: v.boolean() })),
})
export type ReviewInput = v.InferOutput<typeof ReviewInput>

const Ruling = v.object({
  turn: v.string(),
  result: v.nullable(v.picklist(CHECK_RESULTS)),
  severity: v.optional(v.picklist(SEVERITIES)),
})
export type Ruling = v.InferOutput<typeof Ruling>

const Issues = v.object({ kind: v.literal("issues"), issues: v.array(Issue) })

const Checks = v.object({
  kind: v.literal("checks"),
  /** In the order of the issues: the ruling on each one's first claim, and on its others. Without `others`, it is on all. */
  checks: v.array(v.object({ ...Ruling.entries, others: v.optional(v.array(Ruling)) })),
  /** Part of a review could not be read, even after its repair. */
  unread: v.optional(v.boolean()),
  outcome: v.picklist(["approve", "comment", "request_changes"]),
})

/** The findings of the review before, with today's dismissals. */
const Carried = v.object({ kind: v.literal("carried"), issues: v.array(Issue) })
/** The user dismissed a finding after the review had finished. */
const Dismissed = v.object({ kind: v.literal("dismissal"), id: v.string() })

export const REVIEW = {
  name: "review",
  input: ReviewInput,
  reading: v.variant("kind", [Findings, Check]),
  decision: v.variant("kind", [Issues, Carried, Checks, Dismissed]),
}
export type Review = PayloadsOf<typeof REVIEW>
