import * as v from "valibot"
import { filesArgument, Label, NAMES_RUN, proveArgument, Topic, verboseArgument } from "../../commands/arguments.ts"
import { type CallOf, defineCommand, flag, restOfLine } from "../../commands/define.ts"
import type { Feature } from "../../commands/registry.ts"

const args = {
  question: restOfLine(Topic, "The further question"),
  run: flag(v.optional(Label), "The finished run to ask; by default this chat's latest", NAMES_RUN),
  files: filesArgument,
  prove: proveArgument,
  verbose: verboseArgument,
}
export type FollowupCall = CallOf<typeof args>

export const feature: Feature = {
  protocol: async () => (await import("./protocol.ts")).followupProtocol,
  commands: [
    defineCommand({
      verb: "followup",
      summary: "Put a further question to the seats of a finished run",
      example: "Assume that we have no DBA",
      callsModels: true,
      args,
      load: async () => (await import("./start.ts")).startFollowup,
    }),
  ],
}
