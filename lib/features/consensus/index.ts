import * as v from "valibot"
import { whole } from "../../base/schema.ts"
import { inShell } from "../../commands/context.ts"
import { type CallOf, defineCommand, flag, restOfLine } from "../../commands/define.ts"
import type { Feature } from "../../commands/registry.ts"

const args = {
  text: restOfLine(v.optional(v.string(), ""), "The function's name, then its JSON, or - for standard input"),
}
export type ConsensusCall = CallOf<typeof args>

export const feature: Feature = {
  switch: "skills",
  commands: [
    defineCommand({
      verb: "consensus",
      action: "consensus",
      summary: "Call a consensus function: its name, then its JSON or -",
      group: "setup",
      example: "extractVotes - < messages.json",
      json: false,
      args,
      load: async () => (await import("./call.ts")).callFunction,
    }),
    defineCommand({
      verb: "mcp",
      summary: "Serve ask, debate, plan and review to other agents, over MCP",
      group: "setup",
      json: false,
      args: {
        wait: flag(v.optional(whole(1, 40)), "The seconds after which a call answers with its run's id; by default 40"),
      },
      load: async () => inShell("mcp"),
    }),
  ],
  mcpCommands: async () => (await import("./call.ts")).functionCommands,
  skills: ["consensus-voting", "consensus-deliberation", "extract-votes", "extract-positions"],
}
