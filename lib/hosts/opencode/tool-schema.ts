import { toJsonSchema } from "@valibot/to-json-schema"
import type * as v from "valibot"
import { memoised } from "../../base/memoised.ts"

/** Limits are enforced when a call is parsed. Told to the model too, they would cost tokens in every request. */
const UNTOLD = new Set(["$schema", "maxLength", "minLength", "maxItems", "additionalProperties"])

/** OpenCode 1 asks for every tool's schema before each request. */
const toJsonText = memoised((schema: v.GenericSchema): string => {
  const withoutUntold = (key: string, value: unknown): unknown => (UNTOLD.has(key) ? undefined : value)
  return JSON.stringify(toJsonSchema(schema, { errorMode: "ignore" }), withoutUntold)
})

export function jsonSchemaOf({ schema }: { schema: v.GenericSchema }): Record<string, unknown> {
  return JSON.parse(toJsonText(schema))
}
