/* What is particular to some providers. */

export const providerOf = (model: string): string => model.slice(0, model.indexOf("/"))

/** These serve one request at a time, from a small context, unless they are set up otherwise. */
export const isLocalServer = (provider: string): boolean => /^(?:ollama|lm-?studio)$/i.test(provider)

export const ZEN_ADVICE =
  "OpenCode Zen's free models answer only OpenCode's own agents, and refuse a seat, which has no shell. " +
  "Only another model can help. Connect a provider with /connect, then seat its models with /moot setup."

export const isZenRefusal = (message: string): boolean => /free tier can only be used/i.test(message)

export function isZenFree({ id, price }: { id: string; price: object | null }): boolean {
  return providerOf(id) === "opencode" && price === null
}
