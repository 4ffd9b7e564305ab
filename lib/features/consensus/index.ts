import * as v from "valibot"
import { inShell } from "../../commands/context.ts"
import { type CallOf, defineCommand, restOfLine } from "../../commands/define.ts"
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
      summary: "Serve the consensus functions and past runs over MCP",
      group: "setup",
      json: false,
      args: {},
      load: async () => inShell("mcp"),
    }),
  ],
  mcpCommands: async () => (await import("./call.ts")).functionCommands,
  skills: ["consensus-voting", "consensus-deliberation", "extract-votes", "extract-positions"],
}
