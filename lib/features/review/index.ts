import * as v from "valibot"
import { Label, seatingArguments, Topic } from "../../commands/arguments.ts"
import type { CallOf } from "../../commands/define.ts"
import { defineCommand, flag, restOfLine } from "../../commands/define.ts"
import type { Feature } from "../../commands/registry.ts"

const args = {
  prompt: restOfLine(v.optional(Topic, "Review the current changes."), "What to pay attention to"),
  base: flag(v.optional(Label), "Also review the commits since the branch left this one"),
  ...seatingArguments,
}
export type ReviewCall = CallOf<typeof args>

export const feature: Feature = {
  switch: "lab",
  protocol: async () => (await import("./protocol.ts")).reviewProtocol,
  commands: [
    defineCommand({
      verb: "review",
      callsModels: true,
      summary: "Review the git changes, and check the findings",
      args,
      load: async () => (await import("./start.ts")).startReview,
    }),
  ],
}
