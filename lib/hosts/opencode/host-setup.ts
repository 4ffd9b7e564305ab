import * as v from "valibot"
import { Model } from "../../log/input.ts"

const Rules = v.array(v.object({ pattern: v.string(), effect: v.picklist(["allow", "ask", "deny"]) }))

const ModelInfo = v.object({
  id: v.string(),
  variants: v.array(v.string()),
  window: v.number(),
  output: v.number(),
  price: v.nullable(v.object({ input: v.number(), output: v.number() })),
  seesImages: v.boolean(),
  usesTools: v.boolean(),
})

/** The plugin's options, and the part of a catalog that holds no secret. Parsing a whole catalog drops the rest. */
export const HostSetup = v.object({
  options: v.optional(v.unknown()),
  catalog: v.object({
    version: v.string(),
    chatModel: v.nullable(Model),
    isChatModelGuessed: v.optional(v.boolean()),
    emptyKeys: v.optional(v.array(v.string())),
    models: v.array(ModelInfo),
    readRules: Rules,
    searchRules: v.object({ grep: Rules, glob: Rules }),
    instructions: v.array(v.string()),
  }),
})
export type HostSetup = v.InferOutput<typeof HostSetup>
