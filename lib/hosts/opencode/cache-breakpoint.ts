import * as v from "valibot"
import type { CacheUse } from "../../engine/index.ts"
import type { SeatTurn } from "./seat.ts"

/*
 * From GPT-5.6 on, OpenAI caches only up to a breakpoint, and charges a quarter more for what it writes. Left to itself
 * it puts one at the end of every request, which a seat's next turn never repeats.
 */

const EXPLICIT = { mode: "explicit" }

const Part = v.looseObject({ text: v.optional(v.string()) })
const Item = v.looseObject({ content: v.nullish(v.union([v.string(), v.array(Part)])) })
const Body = v.pipe(
  v.string(),
  v.parseJson(),
  v.looseObject({
    model: v.pipe(v.string(), v.regex(/^gpt-(?:5\.(?:[6-9]|\d\d)|[6-9]|\d\d(?!-turbo))/)),
    instructions: v.optional(v.string()),
    input: v.array(Item),
    tools: v.optional(v.array(v.unknown())),
    prompt_cache_options: v.optional(v.looseObject({})),
  }),
)

/** Tools come first in a cache's key, so a turn that has none still lists those of the opening, with the choice `none`. */
export function keptTools(tools: readonly unknown[] | undefined, { kept }: CacheUse, none: unknown): object {
  if (tools?.length) kept.tools = tools
  return tools?.length || !kept.tools ? {} : { tools: kept.tools, tool_choice: none }
}

/** A Responses body that caches only what will be read again. Null for an older model, or a body in another form. */
export function withCacheBreakpoint(text: string, { question: { cache }, requests }: SeatTurn): string | null {
  const parsed = v.safeParse(Body, text)
  if (!parsed.success) return null
  const body = parsed.output
  // Most seats answer at once. One that has begun to read gets OpenAI's own breakpoint too, for its next step.
  if (requests === 1) body.prompt_cache_options = { ...body.prompt_cache_options, ...EXPLICIT }
  if (!cache.prefix) return JSON.stringify(body)

  const parts = body.input.flatMap(({ content }) => (Array.isArray(content) ? content : []))
  const prompt = parts.find((part) => part.text?.startsWith(cache.prefix))
  if (prompt) {
    // The materials go before all that differs from turn to turn, the system prompt included.
    prompt.text = prompt.text?.slice(cache.prefix.length)
    const materials = { type: "input_text", text: cache.prefix, prompt_cache_breakpoint: EXPLICIT }
    const system = body.instructions ? [{ role: "developer", content: body.instructions }] : []
    body.input.unshift({ role: "user", content: [materials] }, ...system)
  }
  // A step that continues an earlier response has its system prompt there.
  if (prompt || body.previous_response_id) body.instructions = undefined
  return JSON.stringify({ ...body, ...keptTools(body.tools, cache, "none") })
}
