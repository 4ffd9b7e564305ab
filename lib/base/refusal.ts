import { didYouMean } from "./nearest.ts"

/** A fault that the user can mend. Front ends print its message alone, with no stack. */
export class Refusal extends Error {}

const CHOICES_SHOWN = 40

export function unknownChoice(what: string, given: string, choices: readonly string[]): Refusal {
  const more = choices.length > CHOICES_SHOWN ? `, and ${choices.length - CHOICES_SHOWN} more` : ""
  const valid = choices.length
    ? `Choose from: ${choices.slice(0, CHOICES_SHOWN).join(", ")}${more}.`
    : "There are none."
  return new Refusal(`Unknown ${what} "${given}".${didYouMean(given, choices)} ${valid}`)
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}
