import * as v from "valibot"
import type { Project } from "../../base/project.ts"
import { check, fields } from "../../base/schema.ts"
import { clip } from "../../base/tokens.ts"
import { Label } from "../../commands/arguments.ts"
import type { Command, Context } from "../../commands/command.ts"
import { contextFor } from "../../commands/context.ts"
import { withoutBlanks } from "../../commands/tools.ts"
import { registry } from "../../features/index.ts"
import { type Caller, type Jobs, openProject, RESULT_BYTES } from "./jobs.ts"

/* The MCP server's tools, made from the same definitions as the shell's verbs. */

interface McpTool {
  name: string
  description: string
  schema: v.GenericSchema
  callsModels: boolean
  run(input: unknown, caller: Caller): Promise<string>
}

const COSTS = " It costs many model calls, and its models see only the project and what you pass."
const Directory = v.pipe(v.string(), v.description("The absolute path of the project's folder"))

/** A result that could not be shortened by its parts loses its middle. */
const fit = (text: string): string => clip(text, RESULT_BYTES / 3)

function createPanelTool(
  { verb = "", args }: Command,
  { name, description, args: offered = [] }: NonNullable<Command["mcp"]>,
  jobs: Jobs,
  start: Project,
): McpTool {
  const own = Object.entries(args)
    .filter(([key]) => offered.includes(key))
    .map(([key, { schema, tool, help }]) => [
      key,
      v.pipe(schema, v.description(typeof tool === "string" ? tool : help)),
    ])
  const schema = fields({ directory: Directory, ...(Object.fromEntries(own) as object) })
  return {
    name,
    description: description + COSTS,
    schema,
    callsModels: true,
    async run(given, caller) {
      const { directory, ...input } = check(schema, withoutBlanks(given), "Bad argument")
      return fit(await jobs.wait(jobs.start(openProject(directory, start), { verb, input }), caller))
    },
  }
}

function createResultTool(context: Context, jobs: Jobs): McpTool {
  const schema = fields({
    directory: v.optional(Directory),
    run: v.pipe(Label, v.description("The id that a call gave")),
  })
  return {
    name: "result",
    description: "Wait for a run of ask, debate, plan or review that is still going, and get its result.",
    schema,
    callsModels: false,
    async run(given, caller) {
      const { directory, run } = check(schema, withoutBlanks(given), "Bad argument")
      const job = jobs.find(run)
      if (job && !job.isInLog) return fit(await jobs.wait(job, caller))
      const { project, options, env, settings: _, registry: __, ...rest } = context
      const there = contextFor(
        { project: job?.project ?? (directory ? openProject(directory, project) : project), options, env },
        registry,
        rest,
      )
      return fit((await registry.verb("show").run({ run: job?.id ?? run }, there)).text)
    },
  }
}

export async function listTools(context: Context, jobs: Jobs): Promise<McpTool[]> {
  const { features } = registry
  const own = await Promise.all(features.map((feature) => feature.mcpCommands?.() ?? []))
  const tools = [...own.flat(), ...features.flatMap(({ commands }) => commands)].flatMap((command): McpTool[] => {
    const { mcp, schema } = command
    if (!mcp) return []
    if (command.callsModels) return [createPanelTool(command, mcp, jobs, context.project)]
    const run = async (input: unknown): Promise<string> => (await command.run(input, context)).text
    return [{ name: mcp.name, description: mcp.description, schema, callsModels: false, run }]
  })
  return [...tools, createResultTool(context, jobs)]
}
