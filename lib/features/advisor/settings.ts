import * as v from "valibot"
import { LIMITS } from "../../base/limits.ts"
import type { Env } from "../../base/process.ts"
import { fields, text, whole } from "../../base/schema.ts"
import type { JsoncFile } from "../../config/jsonc.ts"
import { defineSettings } from "../../config/parts.ts"
import { Flag, ModelEntry, orNull } from "../../config/schema.ts"

const SWITCHES = new Map([
  ["true", true],
  ["1", true],
  ["false", false],
  ["0", false],
])

/** A value that cannot be converted stays text, so that the schema reports it. */
const ADVISOR: Record<string, [variable: string, convert: (text: string) => unknown]> = {
  model: ["ADVISOR_MODEL", (text) => text],
  system: ["ADVISOR_SYSTEM", (text) => text],
  max_calls: ["ADVISOR_MAX_CALLS", Number],
  debug: ["ADVISOR_DEBUG", (text) => SWITCHES.get(text.toLowerCase()) ?? text],
}

function readEnvironment(env: Env): JsoncFile {
  const given = Object.entries(ADVISOR).flatMap(([key, [variable, convert]]) => {
    const text = env[variable]?.trim()
    return text ? [[key, convert(text)]] : []
  })
  return {
    value: { advisor: Object.fromEntries(given) },
    where: ([, key = ""]) => `The environment variable ${ADVISOR[key]?.[0]}`,
  }
}

export const ADVISOR_SETTINGS = defineSettings({
  entries: {
    advisor: v.optional(
      fields({
        model: orNull(ModelEntry),
        system: orNull(text(LIMITS.topicChars)),
        max_calls: v.optional(whole(0, 1_000_000), 1),
        debug: v.optional(Flag, false),
      }),
      {},
    ),
  },
  environment: readEnvironment,
  foreign: [
    {
      names: ["plugins/advisor-config.json"],
      keys: {
        advisorModel: "advisor.model",
        advisorSystem: "advisor.system",
        maxAdvisorCalls: "advisor.max_calls",
        debug: "advisor.debug",
      },
    },
  ],
})
