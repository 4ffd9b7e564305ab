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
  signal: AbortSignal,
): Promise<void> {
  // The subscription ends in an error when the plugin is unloaded.
  watchResponses(ctx, seats, signal).catch(() => {})

  await ctx.session.hook("context", (request) => {
    const turn = seats.get(request.sessionID)
    if (!turn) return
    turn.admit("nothing")
    request.system = [{ type: "text", text: turn.question.system }]
    if (turn.question.temperature !== null) request.options.temperature = turn.question.temperature
  })

  await ctx.session.hook("retry", (retry) => {
    if (seats.has(retry.sessionID)) retry.decision = { retry: false }
  })

  await ctx.session.hook("compaction", ({ sessionID }) => seats.get(sessionID)?.admit("overflow"))

  await ctx.tool.hook("execute.before", ({ sessionID, tool, input }) => seats.get(sessionID)?.beforeTool(tool, input))

  await ctx.tool.hook("execute.after", (call) => {
    const turn = seats.get(call.sessionID)
    if (!turn || !call.result) return
    const { content } = call.result
    const parts = typeof content === "string" ? [{ type: "text", text: content }] : content
    const shown = parts.map((part) =>
      part.text === undefined ? part : { ...part, text: turn.afterTool(call.tool, call.input, part.text) },
    )
    call.result = { ...call.result, content: shown }
  })
}
