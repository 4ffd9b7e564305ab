import { distance } from "fastest-levenshtein"
import { bareName, shortName } from "./names.ts"

const LONGEST_NAME = 200

/** Two swapped letters are one slip, not two. */
function slips(given: string, name: string): number {
  const edits = distance(given, name)
  return edits === 2 && [...given].sort().join() === [...name].sort().join() ? 1 : edits
}

/** The choice that a mistyped name most likely means, if any is near. A model also goes by its name without the provider. */
export function nearest(given: string, choices: readonly string[]): string | undefined {
  const typed = bareName(given.slice(0, LONGEST_NAME))
  const allowed = typed.length < 3 ? 0 : Math.ceil(bareName(shortName(given)).length / 4)
  const scored = choices.map((choice) => ({
    choice,
    slips: Math.min(slips(typed, bareName(choice)), slips(typed, bareName(shortName(choice)))),
  }))
  const [best] = scored.sort((a, b) => a.slips - b.slips)
  return typed && best && best.slips <= Math.min(allowed, 3) ? best.choice : undefined
}

/** A sentence with a space before it, or nothing. It also completes a name that was cut short. */
export function didYouMean(given: string, choices: readonly string[]): string {
  const typed = bareName(given.slice(0, LONGEST_NAME))
  const begun = choices.filter((choice) => [choice, shortName(choice)].some((name) => bareName(name).startsWith(typed)))
  const meant = nearest(given, choices) ?? (typed && begun.length === 1 ? begun[0] : undefined)
  return meant ? ` Did you mean "${meant}"?` : ""
}
