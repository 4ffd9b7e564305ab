import { letterAt, shortName } from "../../base/names.ts"
import { withoutSelfReference } from "../../replies/self-reference.ts"
import type { LabPlan } from "./schema.ts"

export function shuffled<T>(items: readonly T[], seed: number): T[] {
  const keyed = items.map((item, index) => ({ item, key: Bun.hash.xxHash32(String(index), seed) }))
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item)
}

/** Starts at `start` and goes round. Reviewers that each start at another place see every plan in every position. */
export function rotated<T>(items: readonly T[], start: number): T[] {
  const at = start % items.length
  return [...items.slice(at), ...items.slice(0, at)]
}

/** Letters go by a seeded shuffle, so that they say nothing of the authors. */
export function blinded(plans: readonly LabPlan[], seed: number): LabPlan[] {
  const names = plans.flatMap(({ model, author }) => [model, shortName(model), author.name])
  return shuffled(plans, seed).map((plan, index) => ({
    ...plan,
    label: letterAt(index),
    text: withoutSelfReference(plan.text, names),
    reviews: [],
  }))
}
