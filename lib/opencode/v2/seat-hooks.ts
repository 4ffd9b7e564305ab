import { isReader, READ_TOOLS } from "../agents.ts"
import { cacheHalves } from "../models.ts"
import type { Reading } from "../reading.ts"
import type { SeatTurn } from "../seat.ts"
import type { PluginContext } from "./context.ts"

async function watchResponses(
  ctx: PluginContext,
  seats: ReadonlyMap<string, SeatTurn>,
  signal: AbortSignal,
): Promise<void> {
  for await (const { type, data } of ctx.event.subscribe({ signal })) {
    if (type === "session.step.started") seats.get(data?.sessionID ?? "")?.begin()
  }
}

/** The hooks that keep a seat to its prompt, its files and its caps. They leave every other session alone. */
export async function hookSeats(
  ctx: PluginContext,
  seats: ReadonlyMap<string, SeatTurn>,
  reader: () => Promise<Reading>,
  signal: AbortSignal,
): Promise<void> {
  // The subscription ends in an error when the plugin is unloaded.
  watchResponses(ctx, seats, signal).catch(() => {})

  await ctx.session.hook("context", (request) => {
    // The user's own permissions are appended to an agent's, and would give a model's subagent more than reading.
    for (const tool of isReader(request.agent) ? Object.keys(request.tools) : [])
      if (!READ_TOOLS.includes(tool)) delete request.tools[tool]
    const turn = seats.get(request.sessionID)
    if (!turn) return
    turn.admit("nothing")
    request.system = [{ type: "text", text: turn.question.system }]
    const [first] = request.messages
    const halves = cacheHalves(turn.question)
    if (first && halves)
      first.content = halves.map((text, index) => ({
        type: "text",
        text,
        ...(index === 0 && { cache: { type: "ephemeral" } }),
      }))
    if (turn.question.temperature !== null) request.options.temperature = turn.question.temperature
  })

  await ctx.session.hook("retry", (retry) => {
    if (seats.has(retry.sessionID)) retry.decision = { retry: false }
  })

  await ctx.session.hook("compaction", ({ sessionID }) => seats.get(sessionID)?.admit("overflow"))

  const readingOf = async (call: { sessionID: string; agent: string }): Promise<Reading | undefined> =>
    isReader(call.agent) ? reader() : seats.get(call.sessionID)

  await ctx.tool.hook("execute.before", async (call) => (await readingOf(call))?.beforeTool(call.tool, call.input))

  await ctx.tool.hook("execute.after", async (call) => {
    const reading = await readingOf(call)
    if (!reading || !call.result) return
    const { content } = call.result
    const parts = typeof content === "string" ? [{ type: "text", text: content }] : content
    const shown = parts.map((part) =>
      part.text === undefined ? part : { ...part, text: reading.afterTool(call.tool, call.input, part.text) },
    )
    call.result = { ...call.result, content: shown }
  })
}
