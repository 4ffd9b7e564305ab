import * as v from "valibot"
import { keptTools, withCacheBreakpoint } from "./cache-breakpoint.ts"
import type { SeatTurn } from "./seat.ts"

/*
 * Anthropic's models cache only up to a mark, and charge a quarter more for what is marked. OpenCode marks the end of
 * every request, which a seat's next turn never repeats. So a seat's requests get their marks here instead.
 */

const MARK = { type: "ephemeral" }
/** What a write costs, and what a read saves, as shares of the plain price. */
const WRITE_PREMIUM = 0.25
const READ_SAVING = 0.9
/** A seat may not read on, so a mark is set only if wasting it would cost under this share of the turn, plus its savings. */
const STAKE = 0.03
/** Some models cache nothing under 4,096 tokens. */
const SHORTEST_CHARS = 16_000

const Part = v.looseObject({ type: v.string(), text: v.optional(v.string()) })
type Part = v.InferOutput<typeof Part>
const Content = v.nullish(v.union([v.string(), v.array(Part)]))

/** Anthropic's own form, or OpenAI's as gateways take it. */
const Body = v.looseObject({
  system: Content,
  messages: v.array(v.looseObject({ role: v.string(), content: Content })),
  tools: v.optional(v.array(v.looseObject({}))),
})

function partsOf(content: v.InferOutput<typeof Content>): Part[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : (content ?? [])
}

/**
 * Which of a turn's requests the latest one is to be cached up to, or -1. `sizes` has the length of each, and every
 * request begins with the one before it. `shared` is cached already.
 */
export function markedRequest(sizes: readonly number[], shared: number): number {
  let marked = -1
  let credit = 0
  for (const [step, size] of sizes.entries()) {
    const cached = sizes[marked] ?? shared
    credit += STAKE * size + (step > 0 ? READ_SAVING * cached : 0)
    const isCovered = (end: number): boolean => end >= SHORTEST_CHARS && WRITE_PREMIUM * (end - cached) <= credit
    // Most seats that have not read yet answer at once.
    if (step > 0) marked = Math.max(marked, sizes.slice(0, step + 1).findLastIndex(isCovered))
    credit -= WRITE_PREMIUM * ((sizes[marked] ?? shared) - cached)
  }
  return marked
}

/** The body with only the marks that will pay. Null if it has none to begin with, or is in another form. */
export function withCacheMarks(text: string, turn: SeatTurn): string | null {
  const { cache, system } = turn.question
  if (turn.usesOpenAiKey) return withCacheBreakpoint(text, turn)
  if (!text.includes('"cache_control"')) return null
  const parsed = v.safeParse(Body, JSON.parse(text))
  if (!parsed.success) return null
  const body = parsed.output
  const { messages } = body
  const parts = [...partsOf(body.system), ...messages.flatMap(({ content }) => partsOf(content))]
  for (const marked of [...parts, ...messages, ...(body.tools ?? [])]) delete marked.cache_control

  const opening = messages.find(({ role }) => role === "system")
  const first = messages.find(({ role }) => role === "user")
  const asked = partsOf(first?.content)
  const prompt = asked.find((part) => cache.prefix && part.text?.startsWith(cache.prefix))
  if (first && prompt) {
    // The materials go before all that differs from turn to turn, the judge's system prompt included.
    prompt.text = prompt.text?.slice(cache.prefix.length)
    first.content = asked
    const own = partsOf(opening ? opening.content : body.system)
    const at = own.findIndex((part) => part.text?.includes(system))
    const all = own.toSpliced(Math.max(0, at), 0, { type: "text", text: cache.prefix, cache_control: MARK })
    Object.assign(opening ?? body, opening ? { content: all } : { system: all })
    Object.assign(body, keptTools(body.tools, cache, opening ? "none" : { type: "none" }))
  }

  const requestEnds = [...messages.keys()].filter((index) => (messages[index + 1]?.role ?? "assistant") === "assistant")
  let sent = JSON.stringify([body.tools, body.system]).length
  const sentUpTo = messages.map((message) => {
    sent += JSON.stringify(message).length
    return sent
  })
  const sizes = requestEnds.map((index) => sentUpTo[index] ?? 0)
  const end = messages[requestEnds[markedRequest(sizes, prompt ? cache.prefix.length : 0)] ?? -1]
  if (end) {
    end.content = partsOf(end.content)
    Object.assign(end.content.at(-1) ?? {}, { cache_control: MARK })
  }
  return JSON.stringify(body)
}
