import * as v from "valibot"
import type { CallOf } from "../../commands/define.ts"
import { defineCommand, flag, restOfLine } from "../../commands/define.ts"
import type { Feature } from "../../commands/registry.ts"

const args = {
  scope: flag(
    v.optional(v.picklist(["moot", "ricks"]), "moot"),
    "Whose models to choose: every feature's, or only ricks's reviewers",
  ),
  text: restOfLine(v.optional(v.string(), ""), "A shortcut, or the edited template"),
}
export type SetupCall = CallOf<typeof args>

export const feature: Feature = {
  commands: [
    defineCommand({
      verb: "setup",
      summary: "Choose models and ricks's settings",
      args,
      load: async () => (await import("./setup.ts")).setup,
    }),
    defineCommand({
      verb: "doctor",
      summary: "Check the host, settings, models and log",
      args: {},
      load: async () => (await import("./doctor.ts")).doctor,
    }),
  ],
}
