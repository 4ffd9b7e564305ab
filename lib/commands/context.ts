import { Refusal } from "../base/refusal.ts"
import { type Place, SettingsReader } from "../config/layers.ts"
import type { Context, Reply } from "./command.ts"
import type { Registry } from "./registry.ts"

type Given = Omit<Context, keyof Place | "settings" | "registry">

/** Settings are read afresh for each call. */
export function contextFor(place: Place, registry: Registry, given: Given): Context {
  return { ...place, registry, settings: new SettingsReader(place, registry.features), ...given }
}

/** The handler of a verb that takes over a terminal. */
export function inShell(
  verb: "mcp" | "watch",
): (call: { wait?: number | undefined }, context: Context) => Promise<Reply> {
  return async ({ wait }, context) => {
    if (!context.terminal) throw new Refusal(`\`moot ${verb}\` runs in a shell.`)
    await context.terminal[verb](context, wait)
    return { text: "" }
  }
}
