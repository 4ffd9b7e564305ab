import { onCleanUp } from "./scratch.ts"
import { turnFinder } from "./turns.ts"

/*
 * The only fake: an OpenAI-compatible provider on loopback. A script gets each call, with the seat, phase and round of its turn, and returns the reply's text, or
 * { text, tools, finish, usage, pieces }, { status, message, headers }, { hang }, or { reset }.
 * The call that finds a debate's sides has a script and a list of its own.
 */

const textOf = (content) => (Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : (content ?? ""))

function describe(body, raw, turns) {
  const said = (role) => body.messages.filter((message) => message.role === role).map(({ content }) => textOf(content))
  const prompt = said("user").at(-1) ?? ""
  const cached =
    body.messages[0].role === "system" && Array.isArray(body.messages[0].content)
      ? body.messages[0].content.slice(0, -1)
      : []
  const sinceUser = body.messages.slice(body.messages.findLastIndex(({ role }) => role === "user"))
  return {
    body,
    raw,
    bytes: Buffer.byteLength(raw),
    model: body.model,
    system: said("system").join("\n"),
    prompt,
    ...turns.find(body.model, textOf(cached) + said("user").join(""), sinceUser.length === 1),
    tools: (body.tools ?? []).map((tool) => tool.function?.name ?? tool.name),
    results: sinceUser.filter(({ role }) => role === "tool").map(({ content }) => textOf(content)),
    at: Date.now(),
    open: true,
  }
}

async function* chunks(reply, call, closed) {
  const event = (choice, more = {}) =>
    `data: ${JSON.stringify({ id: "scripted", model: call.model, choices: [{ index: 0, delta: {}, ...choice }], ...more })}\n\n`
  const { text = "", tools = [], finish = tools.length ? "tool_calls" : "stop" } = reply
  yield event({ delta: { role: "assistant", content: "" } })
  for await (const content of reply.pieces ?? (text ? [text] : [])) yield event({ delta: { content } })
  if (reply.hang) await closed
  for (const [index, [name, args]] of tools.entries()) {
    const tool = {
      index,
      id: `call_${crypto.randomUUID()}`,
      type: "function",
      function: { name, arguments: JSON.stringify(args) },
    }
    yield event({ delta: { tool_calls: [tool] } })
  }
  const usage = reply.usage ?? {
    prompt_tokens: Math.ceil(call.bytes / 4),
    completion_tokens: Math.ceil(text.length / 4) + 1,
  }
  if (finish) yield `${event({ finish_reason: finish }, { usage })}data: [DONE]\n\n`
}

export async function scriptedProvider(script) {
  const turns = turnFinder()
  const provider = { script, sides: () => "NONE", calls: [], sideCalls: [], url: "", peak: 0, roots: turns.roots }
  const { createServer } = await import("node:http")
  const server = createServer(async (request, response) => {
    // A local server is also asked which models it has.
    if (!request.url.endsWith("/chat/completions")) return response.writeHead(404).end()
    const raw = Buffer.concat(await request.toArray()).toString()
    const call = { ...describe(JSON.parse(raw), raw, turns), headers: request.headers }
    const closed = new Promise((done) => response.once("close", done)).then(() => {
      call.open = false
    })
    const [calls, answer] =
      call.phase === "sides" ? [provider.sideCalls, provider.sides] : [provider.calls, provider.script]
    calls.push(call)
    provider.peak = Math.max(provider.peak, provider.calls.filter(({ open }) => open).length)
    const given = await answer(call)
    const reply = typeof given === "string" ? { text: given } : given
    if (reply.hang === "silent") return
    if (reply.reset) return request.socket.destroy()
    if (reply.status) {
      response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers })
      return response.end(JSON.stringify({ error: { message: reply.message ?? "scripted failure", code: reply.code } }))
    }
    response.writeHead(200, { "content-type": "text/event-stream" })
    if (!reply.emptyBody) for await (const chunk of chunks(reply, call, closed)) response.write(chunk)
    response.end()
  })
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening))
  provider.url = `http://127.0.0.1:${server.address().port}/v1`
  onCleanUp(() => {
    server.closeAllConnections()
    server.close()
  })
  return provider
}
