import * as v from "valibot"
import { text } from "../../base/schema.ts"
import { OnOff, seatingArguments, Topic } from "../../commands/arguments.ts"
import { type CallOf, defineCommand, flag, restOfLine } from "../../commands/define.ts"
import type { Feature } from "../../commands/registry.ts"
import { editTool } from "../../tools/edit.ts"
import { writeTool } from "../../tools/write.ts"

const args = {
  task: restOfLine(Topic, "What to mend or build"),
  test: flag(v.optional(text(4096)), "The command that runs the tests; by default the project's usual one"),
  apply: flag(OnOff, "Write the winner into your files"),
  ...seatingArguments,
}
export type SolveCall = CallOf<typeof args>

export const feature: Feature = {
  switch: "solve",
  seatTools: [editTool, writeTool],
  protocol: async () => (await import("./protocol.ts")).solveProtocol,
  // It has no tool, since only the user starts it.
  commands: [
    defineCommand({
      verb: "solve",
      summary: "Have every model implement a task, and let the tests pick",
      example: "Keep the trailing slash in joinURL",
      callsModels: true,
      args,
      load: async () => (await import("./start.ts")).startSolve,
    }),
  ],
}
