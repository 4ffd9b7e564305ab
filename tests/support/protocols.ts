import { onCleanUp } from "./scratch.ts"

/* Loopback mocks of the providers' own protocols. A script gives a reply's text, or { read }, { tools }, { status, error }, { streamError }, or { text, written, finish }, where `written` is the tokens billed. */

const events = (list) => list.map((data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`).join("")
const chunks = (list) => list.map((data) => `data: ${JSON.stringify(data)}\n\n`).join("")
const tokensOf = (text) => Math.ceil(text.length / 4)

const STREAMS = {
  anthropic({ text = "", read, tools, streamError, written = tokensOf(text) + 1, finish }, usage) {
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
        delta: { stop_reason: finish ?? (calls ? "tool_use" : "end_turn") },
        usage: { output_tokens: written },
      },
      { type: "message_stop" },
    ])
  },
  google: ({ text, written = 3, finish = "STOP" }, usage) =>
    chunks([
      {
        candidates: [{ content: { role: "model", parts: [{ text }] }, finishReason: finish }],
        usageMetadata: { promptTokenCount: usage.input_tokens, candidatesTokenCount: written },
      },
    ]),
  openai({ text = "", read, call, written = tokensOf(text) + 1, finish }, usage) {
    const [id, output_index] = [crypto.randomUUID(), 0]
    const called = read ? { name: "moot_read", arguments: JSON.stringify({ path: read }) } : call
    const item = called
      ? { type: "function_call", id, call_id: id, ...called }
      : { type: "message", id, role: "assistant", content: [{ type: "output_text", text, annotations: [] }] }
    const done = { ...item, status: "completed" }
    const response = { id: `resp_${id}`, created_at: 1, model: "m" }
    const {
      input_tokens,
      cache_read_input_tokens: cached_tokens,
      cache_creation_input_tokens: cache_write_tokens,
    } = usage
    const counts = {
      input_tokens: input_tokens + cached_tokens + cache_write_tokens,
      input_tokens_details: { cached_tokens, cache_write_tokens },
      output_tokens: written,
      total_tokens: input_tokens + cached_tokens + cache_write_tokens + written,
    }
    return events([
      { type: "response.created", response },
      { type: "response.output_item.added", output_index, item: { ...item, content: [] } },
      ...(called
        ? []
        : [{ type: "response.output_text.delta", item_id: id, output_index, content_index: 0, delta: text }]),
      { type: "response.output_item.done", output_index, item: done },
      {
        type: finish ? "response.incomplete" : "response.completed",
        response: { ...response, output: [done], usage: counts, incomplete_details: finish && { reason: finish } },
      },
    ])
  },
  "openai-compatible": ({ text, written = 3, finish = "stop" }, usage) =>
    `${chunks([
      { choices: [{ index: 0, delta: { role: "assistant", content: text } }] },
      {
        choices: [{ index: 0, delta: {}, finish_reason: finish }],
        usage: { prompt_tokens: usage.input_tokens, completion_tokens: written },
      },
    ])}data: [DONE]\n\n`,
}

const partsOf = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []))

/** A request's blocks in the order of the cache's key. Only the protocols that charge for a write have marks. */
const BLOCKS = {
  anthropic: (body) => [
    ...(body.tools ?? []),
    ...partsOf(body.system),
    { tool_choice: body.tool_choice },
    ...body.messages.flatMap(({ content }) => partsOf(content)),
  ],
  openai(body) {
    const parts = body.input.flatMap((item) => (item.content ? partsOf(item.content) : item))
    const isImplicit = body.prompt_cache_options?.mode !== "explicit" && body.model !== "gpt-5"
    const blocks = parts.map(({ prompt_cache_breakpoint, ...part }, index) => ({
      ...part,
      cache_control: prompt_cache_breakpoint ?? (isImplicit && index === parts.length - 1),
    }))
    return [...(body.tools ?? []), ...partsOf(body.instructions), ...blocks]
  },
}

/** The documented rules of Anthropic, and of OpenAI from GPT-5.6 on: a mark caches all before it, from 1,024 tokens, once its response has begun. */
function promptCache(blocksOf = (body) => [body]) {
  const stored = new Set()
  return (body) => {
    const blocks = blocksOf(body)
    let text = body.model ?? ""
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

/** OpenCode 2 first tries a WebSocket for OpenAI, which is accepted only with `hasSocket`. */
export async function mockOf(protocol, script, models = { m: {} }, { name = protocol, hasSocket, hasLogin } = {}) {
  const mock = { script, calls: [] }
  const cache = promptCache(BLOCKS[protocol])
  async function answer(raw, headers) {
    const body = JSON.parse(raw)
    const { usage, begin } = cache(body)
    const call = { raw, body, usage, headers, at: Date.now() }
    mock.calls.push(call)
    const given = await mock.script(call)
    const reply = typeof given === "string" ? { text: given } : given
    begin()
    const text = reply.status ? JSON.stringify({ type: "error", error: reply.error }) : STREAMS[protocol](reply, usage)
    return { ...reply, text }
  }
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      if (hasSocket && server.upgrade(request)) return undefined
      if (request.method !== "POST") return new Response(null, { status: 404 })
      const { text, status, headers } = await answer(await request.text(), request.headers.toJSON())
      const type = status ? "application/json" : "text/event-stream"
      return new Response(text, { status, headers: { "content-type": type, ...headers } })
    },
    websocket: {
      async message(socket, frame) {
        for (const [, data] of (await answer(String(frame))).text.matchAll(/^data: (.*)/gm)) socket.send(data)
      },
    },
  })
  onCleanUp(() => void server.stop(true))
  const limits = {
    limit: { context: 200_000, output: 8000 },
    cost: { input: 3, output: 15, cache_read: 0.3, cache_write: 3.75 },
  }
  const provider = {
    npm: `@ai-sdk/${protocol}`,
    // With a ChatGPT login, OpenCode 1 would send a path that has /v1/ to the real backend.
    options: {
      ...(hasSocket && { transport: "websocket" }),
      baseURL: `http://127.0.0.1:${server.port}/api`,
      ...(!hasLogin && { apiKey: "made-up" }),
    },
    models: Object.fromEntries(Object.entries(models).map(([name, model]) => [name, { ...limits, ...model }])),
  }
  const model = `${name}/${Object.keys(models)[0]}`
  return Object.assign(mock, {
    url: server.url.origin,
    config: { enabled_providers: [name], model, small_model: model, provider: { [name]: provider } },
  })
}
