import * as v from "valibot"
import type { PayloadsOf } from "../../engine/protocol.ts"
import { Count, inputFields } from "../../log/input.ts"

const ChangedFile = v.object({
  path: v.string(),
  patch: v.string(),
  /** Of the file after the change. */
  hash: v.optional(v.string()),
  /** Format 1 stored that file itself. */
  text: v.optional(v.string()),
})
export type ChangedFile = v.InferOutput<typeof ChangedFile>

const ReviewInput = v.object({
  ...inputFields,
  folder: v.string(),
  base: v.nullable(v.string()),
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

/** Gravest first. */
export const SEVERITIES = ["critical", "major", "minor"] as const
export type Severity = (typeof SEVERITIES)[number]

export const CHECK_RESULTS = ["confirmed", "refuted", "unsure"] as const
export type CheckResult = (typeof CHECK_RESULTS)[number]

const Finding = v.object({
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
const Findings = v.object({ kind: v.literal("findings"), findings: v.array(Finding), unread: v.optional(Count, 0) })
export type Findings = v.InferOutput<typeof Findings>

const Check = v.object({ kind: v.literal("check"), result: v.picklist(CHECK_RESULTS) })
export type Check = v.InferOutput<typeof Check>

/** A finding, placed in the code. */
const Claim = v.object({
  ...Finding.entries,
  seat: v.string(),
  verified: v.boolean(),
  /** The numbered lines around it, for its check. */
  code: v.optional(v.string()),
  /** Code raised it, so it needs no check. */
  certain: v.optional(v.boolean()),
})
export type Claim = v.InferOutput<typeof Claim>

/** Claims that say the same thing, the gravest first. */
const Issue = v.tupleWithRest([Claim], Claim)
export type Issue = v.InferOutput<typeof Issue>

const Ruling = v.object({ turn: v.string(), result: v.nullable(v.picklist(CHECK_RESULTS)) })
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

export const REVIEW = {
  name: "review",
  input: ReviewInput,
  reading: v.variant("kind", [Findings, Check]),
  decision: v.variant("kind", [Issues, Checks]),
}
export type Review = PayloadsOf<typeof REVIEW>
