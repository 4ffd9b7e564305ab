import { bareName, shortName, stemsOf } from "../../base/names.ts"
import { Refusal } from "../../base/refusal.ts"

/** The index in `models` that a selector means: an ordinal, a full name, a stem, an agent's name that ends in model_<stem>, or part of a name. */
export function selected(selector: string, models: readonly string[]): number | undefined {
  const stems = stemsOf(models)
  const listed = (indexes: number[]): string =>
    indexes.map((index) => `${index + 1}. ${models[index]} (${stems[index]})`).join(", ") || "none"
  const all = [...models.keys()]
  if (/^\d+$/.test(selector)) {
    if (all.includes(Number(selector) - 1)) return Number(selector) - 1
    throw new Refusal(`There is no model number ${selector}. The configured ones are: ${listed(all)}.`)
  }
  const wanted = bareName(selector)
  const isShortName = (id: string): boolean => bareName(shortName(id)) === wanted
  const tests: ((id: string, stem: string) => boolean)[] = [
    (id) => id === selector,
    (id, stem) => isShortName(id) || bareName(stem) === wanted || wanted.endsWith(`model${bareName(stem)}`),
    // A full name that is not configured must not be taken for a longer one that is.
    (id) => wanted !== "" && !selector.includes("/") && bareName(id).includes(wanted),
  ]
  for (const [rank, test] of tests.entries()) {
    const found = all.filter((index) => test(models[index] ?? "", stems[index] ?? ""))
    const isOneModel = rank < 2 && new Set(found.map((index) => models[index])).size === 1
    if (found.length === 1 || isOneModel) return found[0]
    if (found.length > 1) throw new Refusal(`"${selector}" could be any of: ${listed(found)}. Name one of them.`)
  }
  return undefined
}
