import { isReadTool } from "../../../workspace/read-tools.ts"
import { SEAT_AGENT } from "../agents.ts"
import { cacheHalves } from "../models.ts"
import { WEB_TOOLS } from "../permissions.ts"
import type { PluginParts } from "../plugin-parts.ts"
import type { Instance } from "./host.ts"
import { messagesOf, stepsOf } from "./host.ts"

export async function watchEvents(
  { ctx, seats }: Instance,
  signal: AbortSignal,
  onOther: (type: string, session: string) => void,
): Promise<void> {
  for await (const { type, data } of ctx.event.subscribe({ signal })) {
    const turn = seats.get(data?.sessionID ?? "")
    if (type === "session.step.started") turn?.begin()
    else if (type.endsWith(".delta")) turn?.streamed(data?.delta?.length ?? 0)
    else onOther(type, data?.sessionID ?? "")
  }
}

/** The hooks that keep a seat to its prompt, its tools and its caps. They leave every other session alone. */
export async function hookSeats({ ctx, seats }: Instance, plugin: PluginParts): Promise<void> {
  await ctx.session.hook("context", async (request) => {
    // The user's own permissions are appended to an agent's, and would give a model's subagent more than reading.
    const reads = plugin.isReader(request.agent) || request.agent === SEAT_AGENT
    const turn = seats.get(request.sessionID)
    const isOffered = (tool: string): boolean =>
      turn?.question.web ? WEB_TOOLS.includes(tool) : isReadTool(tool) === reads
    for (const tool of Object.keys(request.tools)) if (!isOffered(tool)) delete request.tools[tool]
    if (!turn) return
    await turn.admit("nothing", async () => stepsOf(await messagesOf(ctx, request.sessionID)))
    const maxOutput = turn.question.maxOutput()
    if (maxOutput !== null) request.options.maxTokens = maxOutput
    request.system = [{ type: "text", text: turn.question.system }]
    const [first] = request.messages
    const halves = cacheHalves(turn.question)
    if (first && halves)
      first.content = [
        ...first.content.filter(({ type }) => type !== "text"),
        ...halves.map((text, index) => ({
          type: "text",
          text,
          ...(index === 0 && { cache: { type: "ephemeral" } }),
        })),
      ]
    if (turn.question.temperature !== null) request.options.temperature = turn.question.temperature
  })

  await ctx.session.hook("retry", (retry) => {
    if (seats.has(retry.sessionID)) retry.decision = { retry: false }
  })

  await ctx.session.hook("compaction", ({ sessionID }) => seats.get(sessionID)?.admit("overflow", async () => []))

  await ctx.tool.hook("execute.after", ({ sessionID, tool, input, result }) => {
    const turn = seats.get(sessionID)
    if (!turn?.question.web) return
    const { content = null } = result ?? {}
    const text = Array.isArray(content) ? content.map((part) => part.text ?? "").join("\n") : content
    const shown = turn.usedWeb(tool, input, text)
    if (result) result.content = shown
  })

  await ctx.tool.hook("execute.before", ({ agent, tool }) => {
    if (plugin.isReader(agent) && !isReadTool(tool)) throw new Error(`You cannot use ${tool}.`)
  })
}
