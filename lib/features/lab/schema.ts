import * as v from "valibot"
import type { PayloadsOf } from "../../engine/index.ts"
import { decisionsOf, type RunState } from "../../log/fold.ts"
import { Count, inputFields, Seat } from "../../log/input.ts"

export const FINAL_PLAN = "final-plan.md"

const LabPlan = v.object({
  /** Its name is the plan's file stem. */
  author: Seat,
  /** The model that wrote it, which may be a fallback of the author's. */
  model: v.string(),
  /** Its letter in a blind review, where `text` has lost its self-references. */
  label: v.string(),
  text: v.string(),
  reviews: v.array(v.string()),
})
export type LabPlan = v.InferOutput<typeof LabPlan>

const LabInput = v.object({
  ...inputFields,
  workflow: v.picklist(["ask", "plan", "revise", "blind_review", "rewrite"]),
  /** From the project's root. */
  folder: v.string(),
  plans: v.array(LabPlan),
  seed: Count,
  /** It ends in one final plan: a plan run that goes on to a blind review, or a rewrite of its plan. */
  combines: v.optional(v.boolean(), false),
})
export type LabInput = v.InferOutput<typeof LabInput>

const Scores = v.object({
  kind: v.literal("scores"),
  /** Marks are in the rubric's order, each from 0 to 10. */
  plans: v.array(v.object({ label: v.string(), marks: v.array(v.number()), comment: v.string() })),
})
export type Scores = v.InferOutput<typeof Scores>

/** Plans that tie share a rank. */
const Rank = v.object({
  plan: v.string(),
  rank: Count,
  score: v.number(),
  low: v.number(),
  high: v.number(),
  reviews: Count,
})
export type Rank = v.InferOutput<typeof Rank>

const Ranking = v.object({ kind: v.literal("ranking"), byJudge: v.boolean(), ranks: v.array(Rank) })

/** The plans of a run that reviews its own, under their letters. */
const Blinded = v.object({ kind: v.literal("blinded"), plans: v.array(LabPlan) })

export const LAB = { name: "panel", input: LabInput, reading: Scores, decision: v.variant("kind", [Ranking, Blinded]) }
export type Lab = PayloadsOf<typeof LAB>

/** The plans that a run works on: those that it was given, or those that it wrote and then reviewed. */
export function listPlans(state: RunState<Lab>): LabPlan[] {
  return decisionsOf(state, "blinded")[0]?.plans ?? state.input.plans
}

/** The ranking, with the model and the file stem of each plan's author. */
export function unblindRanking(state: RunState<Lab>): (Rank & { model: string; stem: string; tied: boolean })[] {
  const plans = listPlans(state)
  const ranks = decisionsOf(state, "ranking")[0]?.ranks ?? []
  return ranks.map((rank) => {
    const plan = plans.find(({ label }) => label === rank.plan)
    return {
      ...rank,
      model: plan?.model ?? "",
      stem: plan?.author.name ?? "",
      tied: ranks.filter((other) => other.rank === rank.rank).length > 1,
    }
  })
}
