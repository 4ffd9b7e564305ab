import * as v from "valibot"
import { LIMITS } from "../../base/limits.ts"
import { fields, list, Share, text, whole } from "../../base/schema.ts"
import { type Convert, sameKeys } from "../../config/foreign.ts"
import { isRecord } from "../../config/jsonc.ts"
import { defineSettings } from "../../config/parts.ts"
import { FileNames, Flag, ModelNames, Name } from "../../config/schema.ts"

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
  models: ModelNames,
  context: v.optional(
    v.pipe(
      v.string("expected text"),
      v.maxLength(LIMITS.contextChars, `longer than the limit of ${LIMITS.contextChars} characters`),
    ),
  ),
  files: FileNames,
  verbose: v.optional(Flag),
  keep_sessions: v.optional(Flag),
}

const Preset = fields({ description: v.optional(v.string("expected text")), ...discussionFields })
export type Preset = v.InferOutput<typeof Preset>

const dropUnknownPresetKeys: Convert = (presets, _, ignore) => {
  if (!isRecord(presets)) return presets
  const known = structuredClone(presets)
  for (const [name, preset] of Object.entries(known)) {
    if (!isRecord(preset)) continue
    for (const key of Object.keys(preset).filter((each) => !Object.hasOwn(Preset.entries, each))) {
      delete preset[key]
      ignore(`presets.${name}.${key}`)
    }
  }
  return known
}

export const DISCUSS_SETTINGS = defineSettings({
  entries: {
    mode: v.optional(Mode, "debate"),
    rounds: v.optional(Rounds, 3),
    presets: v.optional(v.record(v.string(), Preset, "expected an object of presets by name"), {}),
    consensus: v.optional(fields({ threshold: v.optional(Share, 0.8) }), {}),
    termination: v.optional(
      fields({
        enable_stalemate_detection: v.optional(Flag, true),
        stalemate_rounds: v.optional(whole(2, LIMITS.rounds), 2),
      }),
      {},
    ),
  },
  foreign: [
    {
      names: ["group-discuss.json", "group-discuss.jsonc"],
      keys: {
        "defaults.mode": "mode",
        "defaults.rounds": "rounds",
        "defaults.timeout": "limits.turn_timeout_ms",
        "defaults.concurrency": "limits.concurrency",
        "defaults.verbose": "verbose",
        "defaults.keep_sessions": "keep_sessions",
        presets: ["presets", dropUnknownPresetKeys],
        ...sameKeys("consensus.threshold", "termination.enable_stalemate_detection", "termination.stalemate_rounds"),
        ...sameKeys(
          "context_budget.profile",
          "context_budget.input_tokens",
          "tui.use_tmux",
          "tui.tmux_pane_orientation",
        ),
      },
    },
  ],
})
