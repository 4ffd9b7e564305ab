import * as v from "valibot"
import { Refusal } from "../base/refusal.ts"
import { check, fields } from "../base/schema.ts"
import { isRecord } from "../config/jsonc.ts"
import { Label } from "./arguments.ts"
import type { Argument, Command, Context, Reply } from "./command.ts"
import type { Feature } from "./registry.ts"
import { deriveSyntax } from "./syntax.ts"

/** What the chat's model is offered. */
export interface Tool {
  name: string
  description: string
  /** Added to the system prompt. */
  hint?: string
  schema: v.GenericSchema
  run(input: unknown, context: Context): Promise<Reply>
}

/** The command behind a tool may take more than the tool offers, so the tool checks its input too. */
function createOwnTool(command: Command): Tool[] {
  if (!command.tool) return []
  const offered = Object.entries(command.args).filter(([, { tool }]) => tool)
  const described = ({ schema, tool }: Argument): v.GenericSchema =>
    typeof tool === "string" ? v.pipe(schema, v.description(tool)) : schema
  const schema = fields(Object.fromEntries(offered.map(([name, argument]) => [name, described(argument)])))
  const run: Tool["run"] = async (input, context) => command.run(check(schema, input, "Bad argument"), context)
  return [{ ...command.tool, schema, run }]
}

/** One tool for all the small commands, since each tool costs tokens in every request. */
function createMootTool(commands: readonly Command[]): Tool {
  const schema = fields({
    action: v.picklist(commands.map(({ action = "" }) => action)),
    run: v.optional(v.pipe(Label, v.description('A run id, or "last"'))),
    query: v.optional(v.string()),
  })
  return {
    name: "moot",
    description: "Past multi-model runs: search what was decided before, show, resume or stop one.",
    schema,
    async run(input, context) {
      const { action, run, query } = check(schema, input, "Bad argument")
      const command = commands.find((each) => each.action === action)
      if (!command) throw new Refusal(`Unknown action ${action}.`)
      const { text, word } = deriveSyntax(command)
      return command.run(text ? { [text]: query ?? run } : word && run ? { [word]: run } : {}, context)
    },
  }
}

/** With every switch off, nothing is added to the requests of the chat's model. */
export function toolsOf(enabled: readonly Feature[]): Tool[] {
  const commands = enabled.flatMap((feature) => feature.commands)
  const own = commands.flatMap(createOwnTool)
  const isWanted = own.length > 0 || enabled.some((feature) => feature.skills)
  return isWanted ? [...own, createMootTool(commands.filter(({ action }) => action))] : []
}

/** Models fill in the optional arguments that they do not mean to use. */
export function withoutBlanks(input: unknown): unknown {
  if (Array.isArray(input)) return input.map((item) => (isRecord(item) ? withoutBlanks(item) : item))
  if (!isRecord(input)) return input
  const given = Object.entries(input).filter(
    ([, value]) => value !== null && value !== "" && !(Array.isArray(value) && !value.length),
  )
  return Object.fromEntries(given.map(([key, value]) => [key, Array.isArray(value) ? withoutBlanks(value) : value]))
}
