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

export const inputFields = {
  protocol: v.string(),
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

export const CommonInput = v.object(inputFields)
export type CommonInput = v.InferOutput<typeof CommonInput>
