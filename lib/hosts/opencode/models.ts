import { isLocalServer } from "../../base/providers.ts"
import { inputWindow } from "../../base/tokens.ts"
import type { ModelInfo, Question } from "../../engine/index.ts"
import type { Image } from "../../log/input.ts"

/** What a local server gives a model whose context nobody has set. It cuts a longer prompt in silence. */
const LOCAL_CONTEXT = 4096

/** Hosts give a price of zero to a model whose price they do not know. */
export function describeLimits(
  provider: string,
  limit: Parameters<typeof inputWindow>[0],
  cost: ModelInfo["price"] | undefined,
  hasChatGptLogin: boolean,
): Pick<ModelInfo, "window" | "output" | "price" | "refusesCap"> {
  const price = cost?.input || cost?.output ? cost : null
  return {
    window: inputWindow({ ...limit, context: limit.context || (isLocalServer(provider) ? LOCAL_CONTEXT : 0) }),
    output: limit.output || 32_000,
    price,
    // ChatGPT's backend refuses a cap. Hosts list its models without a price, unless the user has set one.
    refusesCap: provider === "openai" && (hasChatGptLogin || !price),
  }
}

export function splitModel(id: string): { providerID: string; modelID: string } {
  const slash = id.indexOf("/")
  return { providerID: id.slice(0, slash), modelID: id.slice(slash + 1) }
}

/**
 * Bedrock's requests are signed, so their cache marks cannot be moved, and OpenCode marks only a message's end.
 * Gives the prompt in two halves where a mark between them would pay.
 */
export function cacheHalves({ model, prompt, cache: { prefix } }: Question): [shared: string, own: string] | null {
  return prefix && /bedrock.*(?:claude|anthropic)/i.test(model.id) ? [prefix, prompt.slice(prefix.length)] : null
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

export function findEmptyKeys(): string[] {
  return Object.keys(process.env).filter((name) => name.endsWith("_API_KEY") && !process.env[name]?.trim())
}

export function dataUrl({ mime, data }: Image): string {
  return `data:${mime};base64,${data}`
}
