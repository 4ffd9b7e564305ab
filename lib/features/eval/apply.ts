import { messageOf } from "../../base/refusal.ts"
import { edited } from "../../config/edit.ts"
import { projectSettingsFile } from "../../config/layers.ts"
import type { ModelEntry } from "../../config/schema.ts"
import { entryOf } from "../../config/schema.ts"
import type { RunEnvironment } from "../../engine/index.ts"
import type { RunState } from "../../log/fold.ts"
import type { Seat } from "../../log/input.ts"
import { replaceFiles } from "../../workspace/write.ts"
import { reviewSettings } from "../review/settings.ts"
import type { Eval } from "./schema.ts"
import { modelsIn, scoresOf } from "./scores.ts"

/** The model with the variant that was scored, and the fallbacks that the user has given it. */
function entryFor({ models: [{ id, variant }] }: Seat, { settings }: RunEnvironment): ModelEntry {
  const { fallback } =
    [...(reviewSettings(settings).models ?? []), ...settings.models].map(entryOf).find(({ model }) => model === id) ??
    {}
  const isPlain = variant === null && settings.default_variant === null
  return isPlain && !fallback ? id : { model: id, ...(!isPlain && { variant }), ...(fallback && { fallback }) }
}

/** Writes the recommended panel to `review.models`, and says what came of that. */
export function applyRecommendation(run: RunState<Eval>, environment: RunEnvironment): string {
  const { choice } = scoresOf(run)
  if (!choice)
    return `review.models was left as it is, since ${run.ending ? "nothing is recommended" : "the run has not finished"}.`
  const file = projectSettingsFile(environment.context.project)
  const entries = choice.recommended.seats.map((seat) => entryFor(seat, environment))
  try {
    replaceFiles([[file, edited(file, [[["review", "models"], entries]])]])
    return `review.models is now ${modelsIn(choice.recommended).join(", ")}, in ${file}.`
  } catch (error) {
    // The run is paid for, so its result must still reach the user.
    return `review.models could not be written: ${messageOf(error)}`
  }
}
