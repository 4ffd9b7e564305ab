import { inputWindow } from "../rules/budget.ts"
import type { ModelInfo } from "../run/host.ts"

/** Hosts give a price of zero to a model whose price they do not know. */
export function modelInfo(
  id: string,
  variants: string[],
  limit: Parameters<typeof inputWindow>[0],
  cost: ModelInfo["price"] | undefined,
): ModelInfo {
  return { id, variants, window: inputWindow(limit), price: cost?.input || cost?.output ? cost : null }
}

export function splitModel(id: string): { providerID: string; modelID: string } {
  const slash = id.indexOf("/")
  return { providerID: id.slice(0, slash), modelID: id.slice(slash + 1) }
}

export function hasPrice(models: readonly ModelInfo[], id: string): boolean {
  return models.some((model) => model.id === id && model.price !== null)
}
