import type { Hooks } from "@opencode-ai/plugin"
import * as v from "valibot"
import { isRecord } from "../../../config/jsonc.ts"
import { cacheHalves } from "../models.ts"
import type { Cause, ProviderRequest, SeatTurn } from "../seat.ts"
import { HostError, Message } from "./api.ts"
import { errorFailure, retryFailure } from "./failures.ts"
import { stepsOf } from "./host.ts"

const Delta = v.object({
  type: v.literal("message.part.delta"),
  properties: v.object({ sessionID: v.string(), delta: v.string() }),
})
const Retry = v.object({ type: v.literal("retry"), message: v.string(), next: v.number() })

/** Anthropic refuses a smaller budget. */
const LEAST_THINKING = 1024

/** Shares a cap between the thinking, whose budget each SDK keeps under a name of its own, and the answer. */
function capOutput(params: Parameters<NonNullable<Hooks["chat.params"]>>[1], cap: number): void {
  let added = 0
  const lowered = (value: unknown, key: string, parent: string): unknown => {
    if (isRecord(value))
      return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, lowered(inner, name, key)]))
    if (typeof value !== "number" || !/budget/i.test(key)) return value
    const budget = Math.min(value, Math.max(LEAST_THINKING, cap >> 1))
    // Gemini counts its thinking within the answer's length. For the others it comes on top.
    if (parent !== "thinkingConfig") added = Math.max(added, budget)
    return budget
  }
  Object.assign(params.options, lowered(params.options, "", ""))
  params.maxOutputTokens = Math.max(1, Math.min(params.maxOutputTokens ?? cap, cap - added))
}

/** The hooks that keep a seat to its prompt and its caps. They leave every other session alone. */
export function seatHooks(seats: ReadonlyMap<string, SeatTurn>) {
  const previousStep = new WeakMap<SeatTurn, { cause: Cause; steps: ProviderRequest[] }>()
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
        if (state.status === "error") seats.get(sessionID)?.recordHostTool(tool, state.input, null)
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
      const opening = { ...first, parts: [...first.parts.slice(1), { ...part, text: shared }] }
      messages.splice(0, 1, opening, { ...first, parts: [{ ...part, text: own }] })
    },

    async "tool.execute.after"({ sessionID, tool, args }, result) {
      const shown = seats.get(sessionID)?.recordHostTool(tool, args, result.output)
      if (shown !== undefined) result.output = shown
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
      const { temperature, cache } = turn.question
      const cap = turn.outputCap(output.maxOutputTokens)
      if (cap !== null) capOutput(output, cap)
      // OpenCode sets this to the session's id, which would send each turn to a cache of its own.
      if (output.options.promptCacheKey) output.options.promptCacheKey = cache.key
      if (temperature !== null && model.capabilities.temperature) output.temperature = temperature
    },
  } satisfies Hooks
}
