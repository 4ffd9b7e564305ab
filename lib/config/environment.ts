import type { Env } from "../base/process.ts"
import type { JsoncFile } from "./jsonc.ts"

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

export function advisorEnvironment(env: Env): JsoncFile {
  const given = Object.entries(ADVISOR).flatMap(([key, [variable, convert]]) => {
    const text = env[variable]?.trim()
    return text ? [[key, convert(text)]] : []
  })
  return {
    value: { advisor: Object.fromEntries(given) },
    where: ([, key = ""]) => `The environment variable ${ADVISOR[key]?.[0]}`,
  }
}
