import { Refusal, unknownChoice } from "../../base/refusal.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { commonInput } from "../../commands/common-input.ts"
import { launchNew } from "../../commands/launch.ts"
import type { Settings } from "../../config/schema.ts"
import { openEnvironment } from "../../engine/index.ts"
import { comparable } from "../../replies/markers.ts"
import type { DiscussCall } from "./index.ts"
import { presetsOf } from "./presets.ts"
import { discussProtocol } from "./protocol.ts"
import type { DiscussInput } from "./schema.ts"
import { seatDiscussion } from "./seating.ts"
import { DISCUSS_SETTINGS, type Preset } from "./settings.ts"

function findPreset(name: string | undefined, settings: Settings): Preset {
  if (name === undefined) return {}
  const presets = presetsOf(settings)
  const preset = presets.get(name)
  if (!preset) throw unknownChoice("preset", name, [...presets.keys()])
  return preset
}

function checkOptions(given: readonly string[]): string[] {
  const options = given.map((option) => option.trim().replace(/\s+/g, " "))
  if (options.length === 1) throw new Refusal("A vote needs at least two options, or none.")
  const keys = options.map(comparable)
  const repeated = options.find((_, index) => keys[index] && keys.indexOf(keys[index]) < index)
  if (repeated) throw new Refusal(`The option "${repeated}" is given twice.`)
  return options
}

export async function startDiscussion(call: DiscussCall, context: Context): Promise<Reply> {
  const environment = await openEnvironment(context, "discuss")
  const { settings } = environment
  const preset = findPreset(call.preset, settings)
  const chosen = { ...preset, ...call }
  const own = DISCUSS_SETTINGS.read(settings)
  const { mode = own.mode, rounds = own.rounds, options = [], keep_sessions: keepSessions, verbose } = chosen
  const { enable_stalemate_detection, stalemate_rounds } = own.termination
  const { chosenModels, ...seating } = seatDiscussion(environment, preset, call, mode)
  const input: DiscussInput = {
    ...(await commonInput(environment, discussProtocol, {
      topic: call.topic,
      context: [preset.context, call.context].filter(Boolean).join("\n\n"),
      files: call.files,
      presetFiles: preset.files,
      web: call.web,
      prove: call.prove ?? settings.prove,
      ...seating,
    })),
    mode,
    chosenModels,
    options: checkOptions(options),
    findsSides: mode === "debate" && options.length === 0,
    rounds,
    minRounds: mode === "debate" ? Math.min(2, rounds) : 1,
    threshold: own.consensus.threshold,
    stalemateRounds: enable_stalemate_detection ? stalemate_rounds : null,
  }
  return launchNew(environment, discussProtocol, input, { keepSessions, verbose })
}
