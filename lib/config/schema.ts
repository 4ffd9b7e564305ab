import * as v from "valibot"
import { LIMITS } from "../base/limits.ts"
import { fields, list, text, whole } from "../base/schema.ts"

const DAY_MS = 86_400_000
export const Flag = v.boolean("expected true or false")
export const Name = text(LIMITS.labelChars)
const MODEL = 'expected "provider/model"'
const ModelId = v.pipe(v.string(MODEL), v.regex(/^[^/\s]+\/\S.*$/, MODEL))
export const Milliseconds = whole(1, DAY_MS)

export function orNull<Schema extends v.GenericSchema>(
  schema: Schema,
): v.OptionalSchema<v.NullableSchema<Schema, undefined>, null> {
  return v.optional(v.nullable(schema), null)
}

export const ModelEntry = v.union(
  [ModelId, fields({ model: ModelId, variant: v.optional(v.nullable(Name)), fallback: v.optional(list(ModelId, 5)) })],
  `${MODEL}, or an object with model, variant and fallback`,
)
export type ModelEntry = v.InferOutput<typeof ModelEntry>

export const ModelList = list(ModelEntry, LIMITS.models)

/** What a call may name, in place of the settings' own. */
export const ModelNames = v.optional(list(Name, LIMITS.seats))
export const FileNames = v.optional(v.array(v.string("expected a path"), "expected a list"))

export function entryOf(entry: ModelEntry): Exclude<ModelEntry, string> {
  return typeof entry === "string" ? { model: entry } : entry
}

/** The settings of every run. Features add their own. */
export const commonEntries = {
  $schema: v.optional(v.string()),
  models: v.optional(ModelList, []),
  default_variant: orNull(Name),
  judge: orNull(ModelEntry),
  seat_tools: v.optional(v.picklist(["opening", "always", "never"]), "opening"),
  chat_tokens: v.optional(whole(0, 1_000_000), 6000),
  limits: v.optional(
    fields({
      turn_timeout_ms: v.optional(Milliseconds, 600_000),
      silence_ms: v.optional(Milliseconds, 110_000),
      concurrency: v.optional(whole(1, 64), 8),
      provider_concurrency: v.optional(
        v.union(
          [whole(1, 64), v.record(v.string(), whole(1, 64))],
          "expected a number, or an object of numbers by provider",
        ),
        {},
      ),
      max_cost: v.optional(
        v.nullable(v.pipe(v.number("expected US dollars"), v.gtValue(0, "expected more than 0, or null for no limit"))),
        5,
      ),
      max_tokens: v.optional(v.nullable(whole(1, 1e12)), 2_000_000),
    }),
    {},
  ),
  prove: v.optional(Flag, false),
  sandbox: v.optional(
    fields({
      test: orNull(text(4096)),
      timeout_ms: v.optional(Milliseconds, 120_000),
      paths: v.optional(list(text(4096), 100), []),
    }),
    {},
  ),
  verbose: v.optional(Flag, false),
  keep_sessions: v.optional(Flag, false),
  context_budget: v.optional(
    fields({
      profile: v.optional(v.picklist(["small", "balanced", "large"]), "balanced"),
      input_tokens: orNull(whole(500, 10_000_000)),
    }),
    {},
  ),
  tui: v.optional(
    fields({
      use_tmux: v.optional(Flag, true),
      tmux_pane_orientation: v.optional(v.picklist(["horizontal", "vertical"]), "horizontal"),
    }),
    {},
  ),
}

/** It also holds every feature's own keys, which that feature's `SettingsPart` reads. */
export type Settings = v.InferOutput<v.ObjectSchema<typeof commonEntries, undefined>> & { disable: string[] }
