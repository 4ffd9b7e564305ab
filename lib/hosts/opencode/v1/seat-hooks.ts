import type { Hooks } from "@opencode-ai/plugin"
import * as v from "valibot"
import { cacheHalves } from "../models.ts"
import { WEB_TOOLS } from "../permissions.ts"
import type { Cause, SeatTurn, Step } from "../seat.ts"
import { HostError, Message } from "./api.ts"
import { errorFailure, retryFailure } from "./failures.ts"
import { stepsOf } from "./host.ts"

const Delta = v.object({
  type: v.literal("message.part.delta"),
  properties: v.object({ sessionID: v.string(), delta: v.string() }),
})
const Retry = v.object({ type: v.literal("retry"), message: v.string(), next: v.number() })

const Thinking = v.looseObject({ budgetTokens: v.number() })
/** Anthropic refuses a smaller budget. */
const LEAST_THINKING = 1024

/** The SDK adds a thinking budget to the answer's length, so a cap is shared between the two. */
function capOutput(
  params: { maxOutputTokens: number | undefined; options: Record<string, unknown> },
  cap: number | null,
): void {
  const { maxOutputTokens, options } = params
  // OpenCode leaves the length out for the providers that refuse one.
  if (cap === null || !maxOutputTokens) return
  const key = ["thinking", "reasoningConfig"].find((name) => v.is(Thinking, options[name]))
  const thinking = key ? v.parse(Thinking, options[key]) : null
  const budgetTokens = thinking ? Math.min(thinking.budgetTokens, Math.max(LEAST_THINKING, cap >> 1)) : 0
  if (key) options[key] = { ...thinking, budgetTokens }
  params.maxOutputTokens = Math.max(1, Math.min(maxOutputTokens, cap - budgetTokens))
}

/** The hooks that keep a seat to its prompt and its caps. They leave every other session alone. */
export function seatHooks(
  seats: ReadonlyMap<string, SeatTurn>,
): Required<
  Pick<
    Hooks,
    | "event"
    | "chat.params"
    | "tool.execute.after"
    | "experimental.chat.messages.transform"
    | "experimental.chat.system.transform"
  >
> {
  const previousStep = new WeakMap<SeatTurn, { cause: Cause; steps: Step[] }>()
  return {
    async event({ event }) {
      const unlisted: unknown = event
      if (v.is(Delta, unlisted))
        return seats.get(unlisted.properties.sessionID)?.streamed(unlisted.properties.delta.length)
      if (event.type === "message.part.updated" && event.properties.part.type === "step-start") {
        seats.get(event.properties.part.sessionID)?.begin()
      } else if (event.type === "message.part.updated" && event.properties.part.type === "tool") {
        // A call that fails reaches no hook.
        const { sessionID, tool, state } = event.properties.part
        if (state.status === "error" && WEB_TOOLS.includes(tool)) seats.get(sessionID)?.usedWeb(tool, state.input, null)
      } else if (event.type === "session.status" && v.is(Retry, event.properties.status)) {
        const { message, next } = event.properties.status
        seats.get(event.properties.sessionID)?.end(retryFailure(message, next - Date.now()))
      } else if (event.type === "session.error") {
        // An overflow and an unknown model are reported only here.
        const turn = seats.get(event.properties.sessionID ?? "")
        const error = turn && v.safeParse(HostError, event.properties.error)
        if (turn && error?.success) turn.failure ??= errorFailure(error.output)
      }
    },

    async "experimental.chat.messages.transform"(_, { messages }) {
      const last = messages.at(-1)
      const turn = last && seats.get(last.info.sessionID)
      if (!turn) return
      const calledTool = last.parts.some((part) => part.type === "tool")
      const cause = last.info.role === "user" || calledTool ? "nothing" : "cut_stream"
      previousStep.set(turn, { cause, steps: stepsOf(v.parse(v.array(Message), messages)) })

      const [first] = messages
      const [part] = first?.parts ?? []
      const halves = cacheHalves(turn.question)
      if (!first || !halves || part?.type !== "text") return
      const [shared, own] = halves
      const images = first.parts.slice(1)
      messages.splice(
        0,
        1,
        { ...first, parts: [...images, { ...part, text: shared }] },
        { ...first, parts: [{ ...part, text: own }] },
      )
    },

    async "tool.execute.after"({ sessionID, tool, args }, result) {
      const turn = seats.get(sessionID)
      if (turn?.question.web) result.output = turn.usedWeb(tool, args, result.output)
    },

    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const turn = seats.get(sessionID ?? "")
      if (turn) system.splice(0, system.length, turn.question.system)
    },

    async "chat.params"({ sessionID, agent, model }, output) {
      const turn = seats.get(sessionID)
      if (!turn) return
      const { cause = "nothing", steps = [] } = previousStep.get(turn) ?? {}
      await turn.admit(agent === "compaction" ? "overflow" : cause, async () => steps)
      const { temperature, cache, maxOutput } = turn.question
      capOutput(output, maxOutput())
      // OpenCode sets this to the session's id, which would send each turn to a cache of its own.
      if (output.options.promptCacheKey) output.options.promptCacheKey = cache.key
      if (temperature !== null && model.capabilities.temperature) output.temperature = temperature
    },
  }
}
