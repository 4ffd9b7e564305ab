import { toJsonSchema } from "@valibot/to-json-schema"
import type * as v from "valibot"

/** Limits are enforced when a call is parsed. Told to the model too, they would cost tokens in every request. */
const UNTOLD = new Set(["$schema", "maxLength", "minLength", "maxItems", "additionalProperties"])

/** OpenCode 1 asks for every tool's schema before each request. */
const converted = new WeakMap<v.GenericSchema, string>()

export function jsonSchemaOf({ schema }: { schema: v.GenericSchema }): Record<string, unknown> {
  const text =
    converted.get(schema) ??
    JSON.stringify(toJsonSchema(schema, { errorMode: "ignore" }), (key, value: unknown) =>
      UNTOLD.has(key) ? undefined : value,
    )
  converted.set(schema, text)
  return JSON.parse(text)
}
