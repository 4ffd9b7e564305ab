import { inputWindow } from "../../base/tokens.ts"
import type { ModelInfo, Question } from "../../engine/host.ts"
import type { Image } from "../../log/input.ts"

/** Hosts give a price of zero to a model whose price they do not know. */
export function modelInfo(
  id: string,
  variants: string[],
  limit: Parameters<typeof inputWindow>[0],
  cost: ModelInfo["price"] | undefined,
  abilities: Pick<ModelInfo, "seesImages">,
): ModelInfo {
  return {
    id,
    variants,
    window: inputWindow(limit),
    output: limit.output || 32_000,
    price: cost?.input || cost?.output ? cost : null,
    ...abilities,
  }
}

export function splitModel(id: string): { providerID: string; modelID: string } {
  const slash = id.indexOf("/")
  return { providerID: id.slice(0, slash), modelID: id.slice(slash + 1) }
}

export function hasPrice(models: readonly ModelInfo[], id: string): boolean {
  return models.some((model) => model.id === id && model.price !== null)
}

/** Anthropic caches nothing shorter than about a thousand tokens. */
const CACHEABLE_CHARS = 4000

/**
 * Anthropic's models cache only up to a mark, and OpenCode marks only a message's end, which no two seats share.
 * Gives the prompt in two halves where a mark between them would pay.
 */
export function cacheHalves({ model, prompt, cache }: Question): [shared: string, own: string] | null {
  const pays = /claude|anthropic/i.test(model.id) && cache.sharedChars >= CACHEABLE_CHARS
  return pays ? [prompt.slice(0, cache.sharedChars), prompt.slice(cache.sharedChars)] : null
}

/** The strings in a provider's record that are stored under a name like a credential's. */
export function secretsIn(record: unknown, name = ""): string[] {
  if (typeof record === "string") {
    // "maxTokensField" names a parameter.
    const isSecret = /key|token|secret|password|authorization|cookie/i.test(name) && !/field$/i.test(name)
    return isSecret ? [record.replace(/^(?:Bearer|Basic) /i, "")] : []
  }
  if (Array.isArray(record)) return record.flatMap((item) => secretsIn(item, name))
  if (typeof record !== "object" || record === null) return []
  return Object.entries(record).flatMap(([key, value]) => secretsIn(value, key))
}

export function dataUrl({ mime, data }: Image): string {
  return `data:${mime};base64,${data}`
}
