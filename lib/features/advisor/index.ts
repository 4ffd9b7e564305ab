import * as v from "valibot"
import { filesArgument, Topic, verboseArgument } from "../../commands/arguments.ts"
import { type CallOf, defineCommand, restOfLine, toolOnly } from "../../commands/define.ts"
import type { Feature } from "../../commands/registry.ts"
import { ADVISOR_SETTINGS } from "./settings.ts"

const args = {
  question: toolOnly(Topic, "The decision to make"),
  blocker: toolOnly(v.optional(Topic)),
  attempted: toolOnly(v.optional(Topic), "What you tried"),
  context: toolOnly(v.optional(Topic)),
}
export type AdvisorCall = CallOf<typeof args>

const typedArgs = {
  question: restOfLine(Topic, "What to ask the advisor"),
  files: filesArgument,
  verbose: verboseArgument,
}
export type AdviseCall = CallOf<typeof typedArgs>

export const feature: Feature = {
  switch: "advisor",
  settings: ADVISOR_SETTINGS,
  protocol: async () => (await import("./protocol.ts")).advisorProtocol,
  commands: [
    defineCommand({
      verb: "advise",
      summary: "Ask one stronger model for guidance",
      example: "--file README.md Say what to simplify first",
      callsModels: true,
      args: typedArgs,
      load: async () => (await import("./start.ts")).advise,
    }),
    defineCommand({
      summary: "Ask a stronger model for guidance",
      tool: {
        name: "advisor",
        description: "Ask a stronger model, which sees this conversation, for short guidance.",
        hint: "Call `advisor` only when you are truly blocked after trying at least one concrete approach. Its calls are few.",
      },
      args,
      load: async () => (await import("./start.ts")).startAdvisor,
    }),
  ],
  onStart(settings) {
    if (ADVISOR_SETTINGS.read(settings).advisor.debug) console.error("[moot advisor] ready")
  },
}
