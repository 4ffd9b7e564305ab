import * as v from "valibot"

/* What a run freezes at its start. A protocol reads nothing else, so a resumed run sees what the first one saw. */

export const Count = v.pipe(v.number(), v.safeInteger(), v.minValue(0))

export const Model = v.object({ id: v.string(), variant: v.nullable(v.string()) })
export type Model = v.InferOutput<typeof Model>

export const Seat = v.object({
  name: v.string(),
  brief: v.string(),
  /** The seat's own model, then its fallbacks. */
  models: v.tupleWithRest([Model], Model),
  /** Input tokens that the smallest of those models takes. */
  window: Count,
  temperature: v.nullable(v.number()),
})
export type Seat = v.InferOutput<typeof Seat>

const Attachment = v.object({ path: v.string(), text: v.string() })
export type Attachment = v.InferOutput<typeof Attachment>

const common = {
  /** Raised when a protocol's turn keys change meaning. A run of another flow still reads, but cannot go on. */
  flow: Count,
  topic: v.string(),
  context: v.string(),
  files: v.array(Attachment),
  instructions: v.string(),
  seats: v.array(Seat),
  judge: Seat,
  tools: v.picklist(["opening", "always", "never"]),
  budget: Count,
  /** What the user should know about the seating, such as a model that was left out. */
  notices: v.array(v.string()),
  /** Facts that the user added in forks. */
  notes: v.array(v.string()),
  /** How many credentials were masked in it. */
  masked: v.optional(Count),
}

const DiscussInput = v.object({
  protocol: v.literal("discuss"),
  ...common,
  mode: v.picklist(["debate", "collaborative"]),
  options: v.array(v.string()),
  rounds: Count,
  minRounds: Count,
  threshold: v.number(),
  stalemateRounds: v.nullable(Count),
})
export type DiscussInput = v.InferOutput<typeof DiscussInput>

/** Collaboration without options builds one plan, where every other discussion picks among rivals. */
export function buildsDraft(input: DiscussInput): boolean {
  return input.mode === "collaborative" && input.options.length === 0
}

/** ricks. The judge is the drafter, and the seats are the reviewers. */
const RefineInput = v.object({
  protocol: v.literal("refine"),
  ...common,
  conversation: v.string(),
  order: v.picklist(["sequential", "parallel"]),
  strategy: v.picklist(["exact", "normalized", "json"]),
  rounds: Count,
  /** The rounds before which the user added a note. */
  reopened: v.array(Count),
  hideRounds: v.boolean(),
})
export type RefineInput = v.InferOutput<typeof RefineInput>

/** The advisor sits as the judge, with no other seat. */
const AdviseInput = v.object({
  protocol: v.literal("advise"),
  ...common,
  conversation: v.string(),
  system: v.nullable(v.string()),
})
export type AdviseInput = v.InferOutput<typeof AdviseInput>

const LabPlan = v.object({
  /** Its name is the plan's file stem. */
  author: Seat,
  /** The model that wrote it, which may be a fallback of the author's. */
  model: v.string(),
  /** Its letter in a blind review, where `text` has lost its self-references. */
  label: v.string(),
  text: v.string(),
  reviews: v.array(v.string()),
})
export type LabPlan = v.InferOutput<typeof LabPlan>

/** The lab's workflows, all but code review. `folder` is from the project's root. */
const PanelInput = v.object({
  protocol: v.literal("panel"),
  ...common,
  workflow: v.picklist(["ask", "plan", "revise", "blind_review"]),
  folder: v.string(),
  plans: v.array(LabPlan),
  seed: Count,
})
export type PanelInput = v.InferOutput<typeof PanelInput>

const ReviewInput = v.object({
  protocol: v.literal("review"),
  ...common,
  folder: v.string(),
  base: v.nullable(v.string()),
  status: v.string(),
  /** `hash` is of the file after the change. The first release stored that file itself, as `text`. */
  changes: v.array(
    v.object({ path: v.string(), patch: v.string(), hash: v.optional(v.string()), text: v.optional(v.string()) }),
  ),
  /** Those that the change adds. */
  credentials: v.optional(
    v.array(v.object({ file: v.string(), line: Count, quote: v.string(), kind: v.string() })),
    [],
  ),
  /** A `gap` is code that should have been reviewed, unlike a secret or a lock file. */
  leftOut: v.array(v.object({ path: v.string(), reason: v.string(), gap: v.boolean() })),
})
export type ReviewInput = v.InferOutput<typeof ReviewInput>

export const Input = v.variant("protocol", [DiscussInput, RefineInput, AdviseInput, PanelInput, ReviewInput])
export type Input = v.InferOutput<typeof Input>
export type CommonInput = v.InferOutput<v.ObjectSchema<typeof common, undefined>>
