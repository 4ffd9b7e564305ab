import * as v from "valibot"
import type { PayloadsOf } from "../../engine/index.ts"
import { Count, inputFields } from "../../log/input.ts"

/** The judge is the drafter, and the seats are the reviewers. */
const LoggedInput = v.object({
  ...inputFields,
  order: v.picklist(["sequential", "parallel"]),
  strategy: v.picklist(["exact", "normalized", "json"]),
  rounds: Count,
  /** The rounds before which the user added a note. */
  reopened: v.array(Count),
  /** A run without this mark asked reviewers about their own text. It took other turns, so it reads as another flow. */
  authorApproves: v.optional(v.boolean()),
  hideRounds: v.boolean(),
})
const RicksInput = v.pipe(
  LoggedInput,
  v.transform((input) => (input.authorApproves ? input : { ...input, flow: 0 })),
)
export type RicksInput = v.InferOutput<typeof RicksInput>
export type Strategy = RicksInput["strategy"]

const Approval = v.object({
  kind: v.literal("approval"),
  approved: v.boolean(),
  reason: v.string(),
  /** Null for an approval, and for an objection that came without a whole plan. */
  plan: v.nullable(v.string()),
  /** It came with edits that do not fit the plan. */
  hasBadEdits: v.optional(v.boolean()),
})
export type Approval = v.InferOutput<typeof Approval>

const Pass = v.object({
  kind: v.literal("pass"),
  round: Count,
  /** The key of the turn that wrote the plan as it then stood. */
  plan: v.string(),
  approved: v.array(v.string()),
  dropped: v.array(v.string()),
  stop: v.nullable(v.picklist(["consensus", "cycle", "round_limit"])),
})

export const RICKS = { name: "refine", input: RicksInput, reading: Approval, decision: Pass }
export type Ricks = PayloadsOf<typeof RICKS>
