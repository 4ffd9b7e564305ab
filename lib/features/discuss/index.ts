import * as v from "valibot"
import { Share } from "../../base/schema.ts"
import {
  filesArgument,
  Label,
  modelsArgument,
  proveArgument,
  runArgument,
  Topic,
  verboseArgument,
  webArgument,
} from "../../commands/arguments.ts"
import type { Context } from "../../commands/command.ts"
import { type CallOf, defineCommand, flag, restOfLine, toolOnly } from "../../commands/define.ts"
import type { Feature } from "../../commands/registry.ts"
import { DISCUSS_SETTINGS, discussionFields } from "./settings.ts"

const args = {
  topic: restOfLine(Topic, "The question", { tool: true }),
  preset: flag(v.optional(Label), "A named cast of seats", {
    tool: "tech-review, code-review, architecture, brainstorm, or the user's own",
    choices: async ({ settings }) => (await import("./presets.ts")).presetChoices(settings.loadOrDefaults("discuss")),
  }),
  rounds: flag(discussionFields.rounds, "The most rounds, the opening included", { tool: true }),
  options: flag(discussionFields.options, "A choice to vote on. Repeat it for each", {
    flag: "option",
    tool: "A closed list of choices to vote on",
  }),
  agents: flag(discussionFields.agents, "The roles or agents to seat, with commas", { commas: true, tool: true }),
  context: flag(discussionFields.context, "Background for the seats", { tool: true }),
  models: { ...modelsArgument, tool: true },
  files: { ...filesArgument, tool: "Project files to attach" },
  verbose: { ...verboseArgument, tool: true },
  web: webArgument,
  prove: proveArgument,
  participants: toolOnly(discussionFields.participants),
  mode: toolOnly(discussionFields.mode),
  keep_sessions: toolOnly(discussionFields.keep_sessions),
}
export type DiscussCall = CallOf<typeof args>

/** A verb keeps its own mode, whatever a preset's is. */
const startIn = (mode?: DiscussCall["mode"]) => async () => {
  const { startDiscussion } = await import("./start.ts")
  return (call: DiscussCall, context: Context) => startDiscussion(mode ? { ...call, mode } : call, context)
}

const tallyArgs = {
  run: runArgument,
  threshold: flag(v.optional(Share), "The share of seats that makes a consensus, from 0 to 1"),
  without: flag(v.optional(v.array(v.string()), []), "A seat to leave out. May be repeated"),
}
export type TallyCall = CallOf<typeof tallyArgs>

export const feature: Feature = {
  switch: "discuss",
  settings: DISCUSS_SETTINGS,
  protocol: async () => (await import("./protocol.ts")).discussProtocol,
  commands: [
    defineCommand({
      verb: "debate",
      slash: "debate",
      mcp: {
        name: "debate",
        description:
          "Settle a decision: several models argue each side, then vote. Gives a verdict, a tally and the dissent.",
        args: ["topic", "options", "context", "files", "rounds", "models"],
      },
      callsModels: true,
      summary: "Settle a decision: models argue each side, then vote",
      example: "--option PostgreSQL --option MySQL Choose a database for our audit log",
      args,
      load: startIn("debate"),
    }),
    defineCommand({
      verb: "discuss",
      slash: "discuss",
      callsModels: true,
      summary: "Have several roles build one plan, or vote on options",
      example: "--preset architecture Design a payment gateway",
      args,
      load: startIn("collaborative"),
    }),
    defineCommand({
      summary: "Debate or discuss",
      tool: {
        name: "group_discuss",
        description:
          "Have several models debate a question or build a plan together; returns a verdict, tally and dissent. " +
          "Costs many model calls: use it when asked, or for a hard decision. Seats see only what you pass and the project's files.",
      },
      args,
      load: startIn(),
    }),
    defineCommand({
      summary: "Report the settings",
      tool: {
        name: "group_discuss_context",
        description: "Show the settings, presets, roles and models that group_discuss can use.",
      },
      args: {},
      load: async () => (_, context) => context.registry.verb("doctor").run({}, context),
    }),
    defineCommand({
      verb: "tally",
      action: "tally",
      summary: "Recount a run's ballots, with no model call",
      example: "last --threshold 0.6 --without critic",
      args: tallyArgs,
      load: async () => (await import("./recount.ts")).recount,
    }),
  ],
}
