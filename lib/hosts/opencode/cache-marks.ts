import * as v from "valibot"
import type { Question } from "../../engine/host.ts"

/*
 * Anthropic's models cache only up to a mark, and charge a quarter more for what is marked. OpenCode marks the end of
 * every request, which a seat's next turn never repeats. So a seat's requests get their marks here instead.
 */

const MARK = { type: "ephemeral" }
/** A seat that has read twice mostly reads on, and each further step sends the earlier ones again. */
const READS_BEFORE_MARKING = 2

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

/** The body with only the marks that will pay. Null if it has none to begin with, or is in another form. */
export function withCacheMarks(text: string, { cache, system }: Question): string | null {
  if (!text.includes('"cache_control"')) return null
  const parsed = v.safeParse(Body, JSON.parse(text))
  if (!parsed.success) return null
  const body = parsed.output
  const { messages } = body
  const parts = [...partsOf(body.system), ...messages.flatMap(({ content }) => partsOf(content))]
  for (const marked of [...parts, ...messages, ...(body.tools ?? [])]) delete marked.cache_control

  const [opening, first] = [
    messages.find(({ role }) => role === "system"),
    messages.find(({ role }) => role === "user"),
  ]
  const asked = partsOf(first?.content)
  const prompt = asked.find((part) => cache.prefix && part.text?.startsWith(cache.prefix))
  if (first && prompt) {
    // The materials go before all that differs from turn to turn, the judge's system prompt included.
    prompt.text = prompt.text?.slice(cache.prefix.length)
    first.content = asked
    const own = partsOf(opening ? opening.content : body.system)
    const at = Math.max(
      0,
      own.findIndex((part) => part.text?.includes(system)),
    )
    const all = own.toSpliced(at, 0, { type: "text", text: cache.prefix, cache_control: MARK })
    Object.assign(opening ?? body, opening ? { content: all } : { system: all })
    // Tools come first in the cache's key, so a turn that has none still lists those of the opening.
    if (body.tools?.length) cache.kept.tools = body.tools
    else if (cache.kept.tools)
      Object.assign(body, { tools: cache.kept.tools, tool_choice: opening ? "none" : { type: "none" } })
  }

  const last = messages.at(-1)
  if (last && messages.filter(({ role }) => role === "assistant").length >= READS_BEFORE_MARKING) {
    last.content = partsOf(last.content)
    Object.assign(last.content.at(-1) ?? {}, { cache_control: MARK })
  }
  return JSON.stringify(body)
}
