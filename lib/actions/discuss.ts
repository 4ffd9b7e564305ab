import { PRESETS } from "../config/presets.ts"
import type { Preset, Settings } from "../config/schema.ts"
import type { DiscussInput } from "../log/inputs.ts"
import { comparable } from "../replies/markers.ts"
import { Refusal, unknownChoice } from "../rules/refusal.ts"
import { action } from "./action.ts"
import { DiscussCall } from "./calls.ts"
import { launch } from "./launch.ts"
import { seatDiscussion } from "./seating.ts"
import { commonInput, openVenue } from "./venue.ts"

export function presetsOf(settings: Settings): Map<string, Preset> {
  return new Map(Object.entries({ ...PRESETS, ...settings.presets }))
}

function presetNamed(name: string | undefined, settings: Settings): Preset {
  if (name === undefined) return {}
  const presets = presetsOf(settings)
  const preset = presets.get(name)
  if (!preset) throw unknownChoice("preset", name, [...presets.keys()])
  return preset
}

function checkedOptions(given: readonly string[]): string[] {
  const options = given.map((option) => option.trim().replace(/\s+/g, " "))
  if (options.length === 1) throw new Refusal("A vote needs at least two options, or none.")
  const keys = options.map(comparable)
  const repeated = options.find((_, index) => keys[index] && keys.indexOf(keys[index]) < index)
  if (repeated) throw new Refusal(`The option "${repeated}" is given twice.`)
  return options
}

export const discuss = action(DiscussCall, async (call, context) => {
  const venue = await openVenue(context, "discuss")
  const { settings, roster, catalog } = venue
  const preset = presetNamed(call.preset, settings)
  const chosen = { ...preset, ...call }
  const { mode = settings.mode, rounds = settings.rounds, models = [], options = [] } = chosen
  const { enable_stalemate_detection, stalemate_rounds } = settings.termination
  const input: DiscussInput = {
    protocol: "discuss",
    ...(await commonInput(venue, "discuss", {
      topic: call.topic,
      context: [preset.context, call.context].filter(Boolean).join("\n\n"),
      files: call.files,
      presetFiles: preset.files,
      ...seatDiscussion({ preset, call, mode, models, agents: catalog.agents, roster }),
    })),
    mode,
    options: checkedOptions(options),
    rounds,
    minRounds: mode === "debate" ? Math.min(2, rounds) : 1,
    threshold: settings.consensus.threshold,
    stalemateRounds: enable_stalemate_detection ? stalemate_rounds : null,
  }
  return launch(input, venue, chosen)
})
