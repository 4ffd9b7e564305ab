import { memoised } from "../../../base/memoised.ts"
import { providerOf } from "../../../base/providers.ts"
import { withCacheMarks } from "../cache-marks.ts"
import { cacheHalves } from "../models.ts"
import { seenResponse } from "../responses.ts"
import { SEAT_AGENT } from "../seat.ts"
import type { Instance } from "./catalog.ts"
import type { SessionEvents } from "./context.ts"
import { messagesOf, stepsOf } from "./host.ts"

export async function watchEvents(
  { ctx, plugin: { seats } }: Instance,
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
export async function hookSeats({ ctx, plugin }: Instance): Promise<void> {
  const { seats } = plugin

  /** Only the providers that have had a seat get these hooks, and any other request passes through as it is. */
  const watchRequests = memoised(async (providerID: string): Promise<void> => {
    await ctx.session.hook("http.request", markRequest, { providerID })
    await ctx.session.hook("http.response", watchResponse, { providerID })
    await ctx.session.hook("experimental.ws.send", markFrame, { providerID })
  })

  async function markRequest(event: SessionEvents["http.request"]): Promise<void> {
    const turn = seats.get(event.sessionID)
    const isOpen = turn && !event.request.headers.has("x-amz-date")
    const body = isOpen && withCacheMarks(await event.request.clone().text(), turn)
    if (!body) return
    event.request = new Request(event.request, { body })
    event.request.headers.delete("content-length")
  }

  async function watchResponse(event: SessionEvents["http.response"]): Promise<void> {
    const turn = seats.get(event.sessionID)
    if (turn) event.response = await seenResponse(turn, event.request.url, event.response)
  }

  /** OpenAI is tried over a WebSocket first. */
  function markFrame(event: SessionEvents["experimental.ws.send"]): void {
    const turn = seats.get(event.sessionID)
    if (turn) event.frame = withCacheMarks(event.frame, turn) ?? event.frame
  }

  await ctx.session.hook("context", async (request) => {
    // The user's own permissions are appended to an agent's, and would give a model's subagent more than reading.
    const own = plugin.toolsOfAgent(request.agent)
    const turn = seats.get(request.sessionID)
    const isOffered = (tool: string): boolean =>
      turn ? turn.findTool(tool) !== undefined : (own?.includes(tool) ?? !plugin.isSeatTool(tool))
    for (const tool of Object.keys(request.tools)) if (!isOffered(tool)) delete request.tools[tool]
    if (!turn) return
    await turn.admit("nothing", async () => stepsOf(await messagesOf(ctx, request.sessionID)))
    await watchRequests(providerOf(turn.question.model.id))
    // OpenCode tells a session that it has moved, which is nothing to a seat.
    const asked = request.messages.findIndex(({ content }) => content.some(({ text }) => text === turn.question.prompt))
    request.messages.splice(0, Math.max(0, asked))
    // The host's own length is what the context still has room for.
    const cap = turn.outputCap(request.options.maxTokens)
    if (cap !== null) request.options.maxTokens = Math.min(cap, request.options.maxTokens ?? cap)
    request.system = [{ type: "text", text: turn.question.system }]
    const [first] = request.messages
    const halves = cacheHalves(turn.question)
    if (first && halves) {
      const shared = { type: "text", text: halves[0], cache: { type: "ephemeral" } }
      first.content = [
        ...first.content.filter(({ type }) => type !== "text"),
        shared,
        { type: "text", text: halves[1] },
      ]
    }
    if (turn.question.temperature !== null) request.options.temperature = turn.question.temperature
  })

  await ctx.session.hook("retry", (retry) => {
    if (seats.has(retry.sessionID)) retry.decision = { retry: false }
  })

  await ctx.session.hook("compaction", ({ sessionID }) => seats.get(sessionID)?.admit("overflow", async () => []))

  await ctx.tool.hook("execute.after", ({ sessionID, tool, input, result }) => {
    const turn = seats.get(sessionID)
    if (!turn) return
    const { content = null } = result ?? {}
    const text = Array.isArray(content) ? content.map((part) => part.text ?? "").join("\n") : content
    const shown = turn.recordHostTool(tool, input, text)
    if (result && shown !== undefined) result.content = shown
  })

  await ctx.tool.hook("execute.before", ({ agent, tool }) => {
    // A seat has the tools of its turn, by its session's rules.
    if (agent !== SEAT_AGENT && plugin.toolsOfAgent(agent)?.includes(tool) === false)
      throw new Error(`You cannot use ${tool}.`)
  })
}
