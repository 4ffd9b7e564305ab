import { createInterface } from "node:readline"
import type { McpServer } from "tmcp"
import * as v from "valibot"

/* MCP over stdio. The library's own transport takes one call at a time, and passes no cancellation on. */

const Id = v.union([v.string(), v.number()])
const Message = v.pipe(
  v.string(),
  v.parseJson(),
  v.looseObject({
    id: v.optional(Id),
    method: v.optional(v.string()),
    params: v.optional(v.looseObject({ requestId: v.optional(Id) })),
  }),
)
const PARSE_ERROR = { jsonrpc: "2.0", id: null, error: { code: -32700, message: "That line is no JSON-RPC message." } }

const LAST_ANSWERS_MS = 500

const write = (message: unknown): void => void process.stdout.write(`${JSON.stringify(message)}\n`)

/** Resolves when the client has closed its end. */
export async function listen(server: McpServer<v.GenericSchema>): Promise<void> {
  const underWay = new Map<unknown, AbortController>()
  const answers = new Set<Promise<unknown>>()
  server.on("send", ({ request }) => write(request))

  async function answer(message: v.InferOutput<typeof Message>): Promise<void> {
    const cancel = new AbortController()
    underWay.set(message.id, cancel)
    const response = await server.receive(message as Parameters<typeof server.receive>[0], { signal: cancel.signal })
    underWay.delete(message.id)
    if (response && !cancel.signal.aborted) write(response)
  }

  for await (const line of createInterface({ input: process.stdin })) {
    const parsed = v.safeParse(Message, line)
    if (!parsed.success && line.trim()) write(PARSE_ERROR)
    if (!parsed.success) continue
    const { method, params } = parsed.output
    if (method === "notifications/cancelled") underWay.get(params?.requestId)?.abort()
    const answering = answer(parsed.output).catch(() => {})
    answers.add(answering)
    void answering.then(() => answers.delete(answering))
  }
  // A script may close the pipe right after its last line, and still want the quick answers.
  await Promise.race([Promise.all(answers), Bun.sleep(LAST_ANSWERS_MS)])
}
