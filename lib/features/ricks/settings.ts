import * as v from "valibot"
import { LIMITS } from "../../base/limits.ts"
import { fields, whole } from "../../base/schema.ts"
import type { Convert } from "../../config/foreign.ts"
import { valueAt } from "../../config/jsonc.ts"
import { defineSettings } from "../../config/parts.ts"
import { Flag, Milliseconds, type ModelEntry, ModelList, orNull } from "../../config/schema.ts"

const withVariants: Convert = (models, file) => {
  if (!Array.isArray(models)) return models
  const entries = models.map((model) => {
    const variant = valueAt(file, ["modelVariants", model])
    return variant && variant !== "default" ? { model, variant } : model
  })
  return entries.length ? entries : undefined
}

const entries = {
  ricks: v.optional(
    fields({
      models: orNull(ModelList),
      max_rounds: v.optional(whole(1, LIMITS.reviewRounds), 5),
      order: v.optional(v.picklist(["sequential", "parallel"]), "sequential"),
      strategy: v.optional(v.picklist(["exact", "normalized", "json"]), "normalized"),
      timeout_ms: orNull(Milliseconds),
      hide_rounds: v.optional(Flag, false),
      save_as_default: v.optional(Flag, false),
    }),
    {},
  ),
}
export type RicksSettings = v.InferOutput<typeof entries.ricks>

export const RICKS_SETTINGS = defineSettings({
  entries,
  listModels: (settings): ModelEntry[] | null => RICKS_SETTINGS.read(settings).ricks.models,
  foreign: [
    {
      names: ["opencode.json", "opencode.jsonc"],
      block: "ricks",
      keys: {
        models: "ricks.models",
        strategy: "ricks.strategy",
        maxRounds: "ricks.max_rounds",
        timeoutMs: "ricks.timeout_ms",
      },
    },
    {
      names: ["ricks.settings.json"],
      keys: {
        selectedModels: ["ricks.models", withVariants],
        modelVariants: null,
        maxRetries: ["ricks.max_rounds", (retries) => (typeof retries === "number" ? retries + 1 : retries)],
        strategy: "ricks.strategy",
        timeoutMs: "ricks.timeout_ms",
        saveAsDefault: "ricks.save_as_default",
        hideByDefault: "ricks.hide_rounds",
      },
    },
  ],
})
