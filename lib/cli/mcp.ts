import { type CallToolResult, McpServer } from "@modelcontextprotocol/server"
import { serveStdio } from "@modelcontextprotocol/server/stdio"
import { toJsonSchema } from "@valibot/to-json-schema"
import type * as v from "valibot"
import manifest from "../../package.json"
import type { Action, Context } from "../actions/action.ts"
import { List, list, Show, show } from "../actions/browse.ts"
import { FUNCTIONS } from "../actions/consensus.ts"
import { Search, search } from "../actions/search.ts"
import { messageOf } from "../rules/refusal.ts"
import { jsonText } from "../views/text.ts"

/** Serves the consensus functions and the log, read-only, until standard input closes. */
export function serveMcp(context: Context): void {
  const reading = (run: Action) => async (input: unknown) => (await run(input, { ...context, caller: "tool" })).text
  const tools: [
    name: string,
    description: string,
    schema: v.GenericSchema,
    run: (input: unknown) => Promise<string>,
  ][] = [
    ...[...FUNCTIONS].map(([name, { description, schema, call }]): (typeof tools)[number] => [
      name,
      description,
      schema,
      async (input) => jsonText(call(input)),
    ]),
    ["list_runs", "List this project's multi-model runs, newest first.", List, reading(list)],
    ["show_run", 'Show a run\'s verdict, tally and dissent. `run` is an id, a prefix or "last".', Show, reading(show)],
    [
      "search_runs",
      "Find what earlier runs decided, by words in their topics, verdicts and turns.",
      Search,
      reading(search),
    ],
  ]
  serveStdio(() => {
    const server = new McpServer({ name: manifest.name, version: manifest.version })
    for (const [name, description, schema, run] of tools) {
      const described = (): Record<string, unknown> => ({ ...toJsonSchema(schema, { errorMode: "ignore" }) })
      // The actions parse their own input, with messages that name the field.
      const standard = {
        version: 1,
        vendor: "moot",
        validate: (value: unknown) => ({ value }),
        jsonSchema: { input: described, output: described },
      } as const
      server.registerTool(
        name,
        { description, inputSchema: { "~standard": standard }, annotations: { readOnlyHint: true } },
        (input: unknown) =>
          run(input).then(
            (text): CallToolResult => ({ content: [{ type: "text", text }] }),
            (error: unknown): CallToolResult => ({
              content: [{ type: "text", text: messageOf(error) }],
              isError: true,
            }),
          ),
      )
    }
    return server
  })
}
