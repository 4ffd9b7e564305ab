import * as v from "valibot"
import { fields } from "../../base/schema.ts"
import { sameKeys } from "../../config/foreign.ts"
import { defineSettings } from "../../config/parts.ts"
import { Name, type Settings } from "../../config/schema.ts"

export const LAB_SETTINGS = defineSettings({
  entries: {
    lab: v.optional(fields({ output_dir: v.optional(Name, ".design-lab") }), {}),
  },
  outputFolder: labFolder,
  foreign: [
    {
      names: ["design-lab.json", "design-lab.jsonc"],
      keys: { ...sameKeys("models", "default_variant"), base_output_dir: "lab.output_dir" },
      implied: { default_variant: "max" },
    },
  ],
})

export function labFolder(settings: Settings): string {
  return LAB_SETTINGS.read(settings).lab.output_dir
}
