import * as v from "valibot"
import { LIMITS } from "../../base/limits.ts"
import { whole } from "../../base/schema.ts"
import { modelsArgument, OnOff, proveArgument } from "../../commands/arguments.ts"
import { type CallOf, defineCommand, flag } from "../../commands/define.ts"
import type { Feature } from "../../commands/registry.ts"

const args = {
  cases: flag(v.optional(whole(1, LIMITS.evalCases), 10), "How many of the latest bugs to take"),
  models: modelsArgument,
  prove: { ...proveArgument, help: "Score each model twice: as it is, and running code in a sandbox" },
  yes: flag(OnOff, "Go on without asking"),
  apply: flag(OnOff, "Write the recommended panel to review.models"),
}
export type EvalCall = CallOf<typeof args>

export const feature: Feature = {
  switch: "review",
  protocol: async () => (await import("./protocol.ts")).evalProtocol,
  // It has no tool, since only the user starts it.
  commands: [
    defineCommand({
      verb: "eval",
      summary: "Score models and panels on this repository's own past bugs",
      example: "--cases 20",
      callsModels: true,
      args,
      load: async () => (await import("./start.ts")).startEval,
    }),
  ],
}
