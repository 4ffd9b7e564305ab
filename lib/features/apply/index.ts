import * as v from "valibot"
import { Label, NAMES_RUN } from "../../commands/arguments.ts"
import type { CallOf } from "../../commands/define.ts"
import { defineCommand, flag, oneWord } from "../../commands/define.ts"
import type { Feature } from "../../commands/registry.ts"

const args = {
  choice: oneWord(v.optional(Label), "The number of a candidate or a finding; by default the winner"),
  run: flag(v.optional(Label), "The run that has it; by default the latest", NAMES_RUN),
}

export type ApplyCall = CallOf<typeof args>

export const feature: Feature = {
  // It has no tool, since only the user changes their files.
  commands: [
    defineCommand({
      verb: "apply",
      summary: "Write a solve's winner, or a finding's patch, into your files",
      group: "ask",
      example: "1",
      args,
      load: async () => (await import("./apply.ts")).applyPatch,
    }),
  ],
}
