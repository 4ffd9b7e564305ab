import { toJsonSchema } from "@valibot/to-json-schema"
import type * as v from "valibot"

/** Limits are enforced when a call is parsed. Told to the model too, they would cost tokens in every request. */
const UNTOLD = new Set(["$schema", "maxLength", "minLength", "maxItems", "additionalProperties"])

export function jsonSchemaOf(tool: { schema: v.GenericSchema }): Record<string, unknown> {
  const schema = toJsonSchema(tool.schema, { errorMode: "ignore" })
  return JSON.parse(JSON.stringify(schema, (key, value: unknown) => (UNTOLD.has(key) ? undefined : value)))
}
