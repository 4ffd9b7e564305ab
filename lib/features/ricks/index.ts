import * as v from "valibot"
import { LIMITS } from "../../base/limits.ts"
import { whole } from "../../base/schema.ts"
import { seatingArguments, Topic } from "../../commands/arguments.ts"
import { type CallOf, defineCommand, flag, restOfLine } from "../../commands/define.ts"
import type { Feature } from "../../commands/registry.ts"
import { ricksMention } from "./mention.ts"
import { RICKS_SETTINGS } from "./settings.ts"

const args = {
  task: restOfLine(Topic, "What to answer or plan", { tool: true }),
  rounds: flag(v.optional(whole(1, LIMITS.reviewRounds)), "The most rounds of review"),
  ...seatingArguments,
}
export type RicksCall = CallOf<typeof args>

export const feature: Feature = {
  switch: "ricks",
  settings: RICKS_SETTINGS,
  protocol: async () => (await import("./protocol.ts")).ricksProtocol,
  commands: [
    defineCommand({
      verb: "ricks",
      callsModels: true,
      slash: "ricks",
      summary: "Draft an answer, and revise it until every reviewer approves",
      example: "--rounds 3 Plan the move to PostgreSQL",
      tool: {
        name: "ricks",
        description:
          "Draft an answer or plan, and have several models revise it until all approve. Use only when asked.",
      },
      args,
      load: async () => (await import("./start.ts")).startRicks,
    }),
  ],
  lineFor(message) {
    const task = ricksMention(message)
    return task === null ? null : `ricks ${task}`
  },
}
