import * as v from "valibot"
import { discussionFields } from "../config/schema.ts"
import { fields, text, whole } from "../rules/check.ts"
import { LIMITS } from "../rules/limits.ts"

/* The arguments of the actions that are also tools. They stand apart so that OpenCode can start without the handlers. */

function hinted<Schema extends v.GenericSchema>(
  schema: Schema,
  hint: string,
): v.GenericSchema<v.InferInput<Schema>, v.InferOutput<Schema>> {
  return v.pipe(schema, v.description(hint))
}

export const RunName = v.optional(text(LIMITS.labelChars), "last")

export const DiscussCall = fields({
  topic: text(LIMITS.topicChars),
  preset: v.optional(
    hinted(text(LIMITS.labelChars), "tech-review, code-review, architecture, brainstorm, or the user's own"),
  ),
  ...discussionFields,
  options: v.optional(hinted(discussionFields.options.wrapped, "A closed list of choices to vote on")),
  files: v.optional(hinted(discussionFields.files.wrapped, "Project files to attach")),
})
export type DiscussCall = v.InferOutput<typeof DiscussCall>

export const NoArguments = fields({})

const MOOT_ACTIONS = ["list", "show", "search", "stats", "tally", "resume", "stop", "open_panel", "close_panel"]

export function mootCall(
  withSkills: boolean,
): v.GenericSchema<unknown, { action: string; run?: string | undefined; query?: string | undefined }> {
  return fields({
    action: v.picklist(withSkills ? [...MOOT_ACTIONS, "consensus"] : MOOT_ACTIONS),
    run: v.optional(hinted(text(LIMITS.labelChars), 'A run id, or "last"')),
    query: v.optional(v.string()),
  })
}

export const RicksCall = fields({ task: text(LIMITS.topicChars) })

export const RicksLine = fields({
  ...RicksCall.entries,
  models: discussionFields.models,
  files: discussionFields.files,
  verbose: discussionFields.verbose,
  rounds: v.optional(whole(1, LIMITS.reviewRounds)),
})

export const AdvisorCall = fields({
  question: hinted(text(LIMITS.topicChars), "The decision to make"),
  blocker: v.optional(text(LIMITS.topicChars)),
  attempted: v.optional(hinted(text(LIMITS.topicChars), "What you tried")),
  context: v.optional(text(LIMITS.topicChars)),
})

export const LabCall = fields({
  prompt: v.optional(text(LIMITS.topicChars)),
  workflow: v.optional(v.picklist(["ask", "plan", "revise", "blind_review", "code_review"]), "ask"),
  models: v.optional(hinted(discussionFields.models.wrapped, "Names or numbers; default all")),
  run: v.optional(hinted(text(LIMITS.labelChars), "Earlier plans; default latest")),
  base: v.optional(hinted(text(LIMITS.labelChars), "Git ref to review from")),
})

export const LabLine = fields({ ...LabCall.entries, files: discussionFields.files, verbose: discussionFields.verbose })
export type LabLine = v.InferOutput<typeof LabLine>
