import { createServer } from "node:http"
import { onCleanUp } from "./scratch.ts"

/* Loopback mocks of the providers' own protocols. A script gives a reply's text, or { read }, { tools }, { status, error }, or { streamError }. */

const events = (list) => list.map((data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`).join("")
const chunks = (list) => list.map((data) => `data: ${JSON.stringify(data)}\n\n`).join("")
const tokensOf = (text) => Math.ceil(text.length / 4)

const STREAMS = {
  anthropic({ text = "", read, tools, streamError }, usage) {
    const start = {
      type: "message_start",
      message: {
        id: "m",
        type: "message",
        role: "assistant",
        model: "m",
        content: [],
        usage: { ...usage, output_tokens: 1 },
      },
    }
    if (streamError) return events([start, { type: "error", error: { type: streamError, message: "Not now" } }])
    const calls = read ? [["moot_read", { path: read }]] : tools
    const toolBlock = ([name, input]) => [
      { type: "tool_use", id: `toolu_${crypto.randomUUID()}`, name, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(input) },
    ]
    const blocks = calls?.map(toolBlock) ?? [
      [
        { type: "text", text: "" },
        { type: "text_delta", text },
      ],
    ]
    return events([
      start,
      ...blocks.flatMap(([content_block, delta], index) => [
        { type: "content_block_start", index, content_block },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ]),
      {
        type: "message_delta",
        delta: { stop_reason: calls ? "tool_use" : "end_turn" },
        usage: { output_tokens: tokensOf(text) + 1 },
      },
      { type: "message_stop" },
    ])
  },
  google: ({ text }) =>
    chunks([
      {
        candidates: [{ content: { role: "model", parts: [{ text }] }, finishReason: "STOP" }],
        usageMetadata: { promptTokenCount: 9, candidatesTokenCount: 3 },
      },
    ]),
}

/** Anthropic's documented rules: a mark caches all before it, from 1,024 tokens, once its response has begun. */
function anthropicCache() {
  const stored = new Set()
  return (body) => {
    const parts = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []))
    const messages = body.messages.flatMap(({ content }) => parts(content))
    const blocks = [...(body.tools ?? []), ...parts(body.system), { tool_choice: body.tool_choice }, ...messages]
    let text = body.model
    const prefixes = blocks.map(({ cache_control, ...block }) => {
      text += JSON.stringify(block)
      return { key: Bun.hash(text), tokens: tokensOf(text), isMarked: Boolean(cache_control) && tokensOf(text) >= 1024 }
    })
    const marked = prefixes.findLast(({ isMarked }) => isMarked)?.tokens ?? 0
    const read = prefixes.findLast(({ key, tokens }) => tokens <= marked && stored.has(key))?.tokens ?? 0
    const usage = {
      input_tokens: tokensOf(text) - marked,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: marked - read,
    }
    const begin = () => prefixes.filter(({ isMarked }) => isMarked).map(({ key }) => stored.add(key))
    return { usage, begin }
  }
}

/** What the calls' input cost, in tokens at the list price, and what it would have cost with no cache. */
export function inputCost(calls) {
  const sum = (key) => calls.reduce((total, { usage }) => total + usage[key], 0)
  const [plain, read, written] = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"].map(sum)
  return { paid: plain + 0.1 * read + 1.25 * written, uncached: plain + read + written }
}

export async function mockOf(protocol, script, models = { m: {} }) {
  const mock = { script, calls: [] }
  const cache = anthropicCache()
  const server = createServer(async (request, response) => {
    // OpenCode 2 first tries a WebSocket for OpenAI.
    if (request.method !== "POST") return response.writeHead(404).end()
    const raw = Buffer.concat(await request.toArray()).toString()
    const body = JSON.parse(raw)
    const { usage, begin } = protocol === "anthropic" ? cache(body) : {}
    const call = { raw, body, usage, headers: request.headers, at: Date.now() }
    mock.calls.push(call)
    const given = await mock.script(call)
    const reply = typeof given === "string" ? { text: given } : given
    begin?.()
    response.writeHead(reply.status ?? 200, {
      "content-type": reply.status ? "application/json" : "text/event-stream",
      ...reply.headers,
    })
    response.end(reply.status ? JSON.stringify({ type: "error", error: reply.error }) : STREAMS[protocol](reply, usage))
  })
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening))
  onCleanUp(() => server.close().closeAllConnections())
  const limits = {
    limit: { context: 200_000, output: 8000 },
    cost: { input: 3, output: 15, cache_read: 0.3, cache_write: 3.75 },
  }
  const provider = {
    npm: `@ai-sdk/${protocol}`,
    options: { baseURL: `http://127.0.0.1:${server.address().port}/v1`, apiKey: "made-up" },
    models: Object.fromEntries(Object.entries(models).map(([name, model]) => [name, { ...limits, ...model }])),
  }
  const model = `${protocol}/${Object.keys(models)[0]}`
  return Object.assign(mock, {
    config: { enabled_providers: [protocol], model, small_model: model, provider: { [protocol]: provider } },
  })
}
