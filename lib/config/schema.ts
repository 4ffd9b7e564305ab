import * as v from "valibot"
import { LIMITS } from "../base/limits.ts"
import { fields, list, Share, text, whole } from "../base/schema.ts"

const DAY_MS = 86_400_000
const Flag = v.boolean("expected true or false")
const Name = text(LIMITS.labelChars)
const MODEL = 'expected "provider/model"'
const ModelId = v.pipe(v.string(MODEL), v.regex(/^[^/\s]+\/\S.*$/, MODEL))
const Milliseconds = whole(1, DAY_MS)

function orNull<Schema extends v.GenericSchema>(
  schema: Schema,
): v.OptionalSchema<v.NullableSchema<Schema, undefined>, null> {
  return v.optional(v.nullable(schema), null)
}

export const ModelEntry = v.union(
  [ModelId, fields({ model: ModelId, variant: v.optional(v.nullable(Name)), fallback: v.optional(list(ModelId, 5)) })],
  `${MODEL}, or an object with model, variant and fallback`,
)
export type ModelEntry = v.InferOutput<typeof ModelEntry>

export function entryOf(entry: ModelEntry): Exclude<ModelEntry, string> {
  return typeof entry === "string" ? { model: entry } : entry
}

const Participant = fields({
  name: text(60),
  subagent_type: v.optional(Name),
  role: v.optional(text(LIMITS.topicChars)),
})
export type Participant = v.InferOutput<typeof Participant>

const Mode = v.picklist(["debate", "collaborative"])
const Rounds = whole(1, LIMITS.rounds)

/** What a preset may fix and a call may override. The seat limit leaves room for a moderator. */
export const discussionFields = {
  agents: v.optional(list(text(60), LIMITS.seats + 1)),
  participants: v.optional(list(Participant, LIMITS.seats + 1)),
  mode: v.optional(Mode),
  rounds: v.optional(Rounds),
  options: v.optional(list(Name, LIMITS.options)),
  models: v.optional(list(Name, LIMITS.seats)),
  context: v.optional(
    v.pipe(
      v.string("expected text"),
      v.maxLength(LIMITS.contextChars, `longer than the limit of ${LIMITS.contextChars} characters`),
    ),
  ),
  files: v.optional(v.array(v.string("expected a path"), "expected a list")),
  verbose: v.optional(Flag),
  keep_sessions: v.optional(Flag),
}

const Preset = fields({ description: v.optional(v.string("expected text")), ...discussionFields })
export type Preset = v.InferOutput<typeof Preset>

/** Of a review's findings, the gravest first. */
export const SEVERITIES = ["critical", "major", "minor"] as const

const RULES = "expected a file's name, or a list of names and of objects with file and paths"
const ScopedRules = fields({ file: Name, paths: list(Name, 100) })

/** What the setting `disable` can switch off. Other plugins' settings files belong to one of these each. */
export const SWITCHES = ["discuss", "ricks", "lab", "review", "advisor", "skills"] as const
export type Switch = (typeof SWITCHES)[number]

export const Settings = fields({
  $schema: v.optional(v.string()),
  models: v.optional(list(ModelEntry, LIMITS.models), []),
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
  disable: v.optional(v.array(v.picklist(SWITCHES), "expected a list"), []),
  mode: v.optional(Mode, "debate"),
  rounds: v.optional(Rounds, 3),
  presets: v.optional(v.record(v.string(), Preset, "expected an object of presets by name"), {}),
  verbose: v.optional(Flag, false),
  keep_sessions: v.optional(Flag, false),
  consensus: v.optional(fields({ threshold: v.optional(Share, 0.8) }), {}),
  termination: v.optional(
    fields({
      enable_stalemate_detection: v.optional(Flag, true),
      stalemate_rounds: v.optional(whole(2, LIMITS.rounds), 2),
    }),
    {},
  ),
  context_budget: v.optional(
    fields({
      profile: v.optional(v.picklist(["small", "balanced", "large"]), "balanced"),
      input_tokens: orNull(whole(500, 10_000_000)),
    }),
    {},
  ),
  ricks: v.optional(
    fields({
      models: orNull(list(ModelEntry, LIMITS.models)),
      max_rounds: v.optional(whole(1, LIMITS.reviewRounds), 5),
      order: v.optional(v.picklist(["sequential", "parallel"]), "sequential"),
      strategy: v.optional(v.picklist(["exact", "normalized", "json"]), "normalized"),
      timeout_ms: orNull(Milliseconds),
      hide_rounds: v.optional(Flag, false),
      save_as_default: v.optional(Flag, false),
    }),
    {},
  ),
  review: v.optional(
    fields({
      models: orNull(list(ModelEntry, LIMITS.models)),
      rules: v.optional(
        v.nullable(v.union([Name, list(v.union([Name, ScopedRules], RULES), 100)], RULES)),
        "REVIEW.md",
      ),
      ignore: v.optional(list(Name, 1000), []),
      check: v.optional(v.picklist(["lone", "all"]), "lone"),
      fail_on: v.optional(v.picklist(SEVERITIES), "major"),
      auto: v.optional(Flag, false),
    }),
    {},
  ),
  advisor: v.optional(
    fields({
      model: orNull(ModelEntry),
      system: orNull(text(LIMITS.topicChars)),
      max_calls: v.optional(whole(0, 1_000_000), 1),
      debug: v.optional(Flag, false),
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
  lab: v.optional(fields({ output_dir: v.optional(Name, ".design-lab") }), {}),
})
export type Settings = v.InferOutput<typeof Settings>
