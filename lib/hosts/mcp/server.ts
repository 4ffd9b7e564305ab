import { StdioTransport } from "@tmcp/transport-stdio"
import { toJsonSchema } from "@valibot/to-json-schema"
import { McpServer } from "tmcp"
import type { JsonSchemaAdapter } from "tmcp/adapter"
import * as v from "valibot"
import manifest from "../../../package.json"
import { messageOf } from "../../base/refusal.ts"
import type { Context } from "../../commands/command.ts"
import { registry } from "../../features/index.ts"

type Adapter = JsonSchemaAdapter<v.GenericSchema>

/** Checks such as "must not be empty" have no JSON Schema, so they are left out of it. */
const adapter: Adapter = {
  toJsonSchema: async (schema) =>
    toJsonSchema(schema, { errorMode: "ignore" }) as Awaited<ReturnType<Adapter["toJsonSchema"]>>,
}

/** The command checks its own input, with a message that names the field. The server's would echo all of it. */
function skipValidation(schema: v.GenericSchema): v.GenericSchema<Record<string, unknown>> {
  const passing = v.optional(v.looseObject({}), {})
  return { ...schema, "~standard": passing["~standard"] } as v.GenericSchema<Record<string, unknown>>
}

/** Serves the consensus functions and the log, read-only, until standard input closes. */
export async function serveMcp(context: Context): Promise<void> {
  const { features } = registry
  const own = await Promise.all(features.map((feature) => feature.mcpCommands?.() ?? []))
  const { name, version, description } = manifest
  const server = new McpServer<v.GenericSchema>(
    { name, version, description },
    { adapter, capabilities: { tools: {} } },
  )
  for (const { mcp, schema, run } of [...own.flat(), ...features.flatMap(({ commands }) => commands)]) {
    if (!mcp) continue
    server.tool({ ...mcp, schema: skipValidation(schema), annotations: { readOnlyHint: true } }, (input) =>
      run(input, { ...context, caller: "tool" }).then(
        ({ text }) => ({ content: [{ type: "text" as const, text }] }),
        (error: unknown) => ({ content: [{ type: "text" as const, text: messageOf(error) }], isError: true }),
      ),
    )
  }
  new StdioTransport(server).listen()
}
