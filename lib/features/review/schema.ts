import * as v from "valibot"
import type { PayloadsOf } from "../../engine/index.ts"
import { inputFields } from "../../log/input.ts"
import { ChangedFile, Credential, LeftOut } from "./change/schema.ts"
import { Dismissal } from "./dismissals/schema.ts"
import { Format2Decision, Format2Later, upcastFindings } from "./findings/format-2.ts"
import { Check, Claim, Findings, Issue, Proof, Raised, Severity } from "./findings/schema.ts"

/* What a review logs. */

/** A review's name: git's ids of the trees before and after, and a hash of the models and settings. */
const Step = v.object({ from: v.string(), to: v.string(), terms: v.string() })
export type Step = v.InferOutput<typeof Step>

/** What a review takes over from earlier ones. */
const Later = v.object({
  /** The reviews that add up to the state that `delta` starts from, oldest first. */
  reviews: v.array(v.string()),
  /** All that the reviewers get, in place of the whole change. */
  delta: v.array(ChangedFile),
  /** `delta` edits a file that those reviews' changes edited too, so it may bring back a fault from before them. */
  editsAgain: v.boolean(),
  carried: v.array(Issue),
})
export type Later = v.InferOutput<typeof Later>

const ReviewInput = v.object({
  ...inputFields,
  /** Empty for a review that writes no files. */
  folder: v.string(),
  writesFolder: v.optional(v.boolean()),

  /** What is reviewed, in words. */
  covers: v.optional(v.nullable(v.string()), null),
  /** The commit or the tree that the change starts from. */
  from: v.optional(v.string()),
  step: v.optional(Step),
  /** What the user should know about the start, such as that it was guessed. */
  remarks: v.optional(v.array(v.string()), []),
  /** Where the staged, the committed or the saved text is not the one that is reviewed. */
  differs: v.optional(v.array(v.string()), []),
  rules: v.optional(v.string(), ""),
  checksAll: v.optional(v.boolean(), true),
  failOn: v.optional(Severity, "major"),
  /** One that `isOwn` is new with this change. */
  dismissals: v.optional(v.array(v.object({ ...Dismissal.entries, isOwn: v.boolean() })), []),
  /** The title of its request, or of its first commit. */
  subject: v.optional(v.string()),
  /** The final plan that the change may follow. */
  plan: v.optional(v.object({ path: v.string(), text: v.string() })),
  /** It is of a whole pull request. */
  isRequest: v.optional(v.boolean()),
  /** `review.auto` or a git hook started it. */
  isAuto: v.optional(v.boolean(), false),
  /** A provider's key was masked in it, which only OpenCode can tell from other text. */
  masksProviderKey: v.optional(v.boolean(), false),
  later: v.optional(v.union([Later, Format2Later])),
  /** The reviewers that read this very step in a review where others failed, and what they found. */
  answered: v.optional(v.object({ review: v.string(), seats: v.array(v.string()), findings: v.array(Raised) })),
  /** The findings of this change's earlier reviews, for their numbers. They have no bearing on the verdict. */
  known: v.optional(v.array(Issue), []),
  status: v.string(),
  changes: v.array(ChangedFile),
  credentials: v.optional(v.array(Credential), []),
  leftOut: v.array(LeftOut),
})
export type ReviewInput = v.InferOutput<typeof ReviewInput>

/** The claims of one reading, placed in the code. */
const Placed = v.object({ kind: v.literal("placed"), claims: v.array(Claim) })
const Proved = v.object({ kind: v.literal("proof"), ...Proof.entries })
/** Whether a proof that passes now fails again with the old file. */
const Control = v.object({ kind: v.literal("control"), detects: v.boolean() })

/** The findings before their checks. */
const Grouped = v.object({ kind: v.literal("grouped"), issues: v.array(Issue) })

const Result = v.object({
  kind: v.literal("result"),
  issues: v.array(Issue),
  /** The reviewers that read all that they had to, and those whose provider failed. Any other's reply was unreadable. */
  readers: v.array(v.string()),
  failed: v.array(v.string()),
  /** Every reviewer read all of it, and no check is owed. */
  isComplete: v.boolean(),
})
export type Result = v.InferOutput<typeof Result>

/** Lets later reviews find this one without reading it. It is whole if every reviewer read all that it had to. */
export const Reviewed = v.object({
  kind: v.literal("reviewed"),
  ...Step.entries,
  isWhole: v.boolean(),
  prove: v.optional(v.boolean()),
})

/** The user dismissed a finding after the review had finished. */
const Dismissed = v.object({ kind: v.literal("dismissal"), id: v.string() })

export const REVIEW = {
  name: "review",
  // The earliest reviews, which lack `covers`, cut their diff into other parts, and so cannot go on.
  input: v.pipe(
    ReviewInput,
    v.transform((input) => (input.covers ? input : { ...input, flow: 0 })),
  ),
  upcast: upcastFindings,
  reading: v.variant("kind", [Findings, Check]),
  decision: v.variant("kind", [Placed, Proved, Control, Grouped, Result, Reviewed, Dismissed, Format2Decision]),
}
export type Review = PayloadsOf<typeof REVIEW>
