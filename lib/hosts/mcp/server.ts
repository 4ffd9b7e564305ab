import { AsyncLocalStorage } from "node:async_hooks"
import { toJsonSchema } from "@valibot/to-json-schema"
import { McpServer } from "tmcp"
import type { JsonSchemaAdapter } from "tmcp/adapter"
import * as v from "valibot"
import manifest from "../../../package.json"
import { messageOf } from "../../base/refusal.ts"
import { clip } from "../../base/tokens.ts"
import type { Context } from "../../commands/command.ts"
import { Jobs, RESULT_BYTES } from "./jobs.ts"
import { listTools } from "./tools.ts"
import { listen } from "./transport.ts"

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

const WAIT_SECONDS = 40

/** Serves the panel, the consensus functions and the log, until the client closes standard input or ends this process. */
export async function serveMcp(context: Context, waitSeconds = WAIT_SECONDS): Promise<void> {
  await using jobs = new Jobs(waitSeconds * 1000)
  const { name, version, description } = manifest
  const server = new McpServer<v.GenericSchema>(
    { name, version, description },
    { adapter, capabilities: { tools: {} } },
  )
  for (const { schema, run, callsModels, ...tool } of await listTools(
    { ...context, caller: "tool", resultBytes: RESULT_BYTES },
    jobs,
  )) {
    const annotations = callsModels ? { readOnlyHint: false, destructiveHint: false } : { readOnlyHint: true }
    server.tool({ ...tool, schema: skipValidation(schema), annotations }, (input) => {
      let steps = 0
      // The server tells which request a notice is for by the context that it is sent in.
      const onProgress = AsyncLocalStorage.bind((text: string) => server.progress(++steps, steps + 1, text))
      return run(input, { signal: server.ctx.signal, onProgress }).then(
        (text) => ({ content: [{ type: "text" as const, text }] }),
        (error: unknown) => ({
          content: [{ type: "text" as const, text: clip(messageOf(error), RESULT_BYTES / 3) }],
          isError: true,
        }),
      )
    })
  }
  await listen(server)
}
