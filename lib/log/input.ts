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

/** With `from`, the text is a range of the file that begins at that line. */
const Attachment = v.object({ path: v.string(), text: v.string(), from: v.optional(Count) })
export type Attachment = v.InferOutput<typeof Attachment>

/** `data` is in base64. */
const Image = v.object({ name: v.string(), mime: v.string(), data: v.string() })
export type Image = v.InferOutput<typeof Image>

const Chat = v.object({
  text: v.string(),
  messages: Count,
  /** It holds tool results too, and only the turn that the protocol picks gets it. */
  isForOneTurn: v.optional(v.boolean()),
  /** The chat's latest failed commands and those that the user ran, each with its output. */
  commands: v.optional(v.array(v.string())),
  /** The questions and conclusions of its earlier runs. */
  conclusions: v.optional(v.array(v.string())),
})
export type Chat = v.InferOutput<typeof Chat>

export const inputFields = {
  protocol: v.string(),
  /** Raised when a protocol's turn keys change meaning. A run of another flow still reads, but cannot go on. */
  flow: Count,
  topic: v.string(),
  context: v.string(),
  files: v.array(Attachment),
  images: v.optional(v.array(Image)),
  /** What the user and the chat's model said before the command. */
  chat: v.optional(Chat),
  instructions: v.string(),
  /** A short list of the project's files. */
  map: v.optional(v.string()),
  /** The run began before tool calls were logged, so nothing says which files its seats read. */
  predatesCallLog: v.optional(v.boolean()),
  /** The commit, or the snapshot of the work tree or the index, that seats read in place of the work tree. */
  tree: v.optional(v.pipe(v.string(), v.hexadecimal())),
  /** The brief from the web. A run's own researcher gives it at the start, or an earlier run has. */
  research: v.optional(v.string()),

  seats: v.array(Seat),
  /** Seats that the protocol calls in only if it needs them. */
  standby: v.optional(v.array(Seat)),
  judge: Seat,
  researcher: v.optional(Seat),
  tools: v.picklist(["opening", "always", "never"]),
  /** Seats that have tools may also run code. */
  prove: v.optional(v.boolean()),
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

export function everySeat({ seats, standby = [], judge, researcher }: CommonInput): Seat[] {
  return [...seats, ...standby, judge, ...(researcher ? [researcher] : [])]
}
