import { type RunState, textOf } from "../../log/fold.ts"
import { withoutVote, withReason } from "../../render/lead.ts"
import { seatAndModel } from "../../render/totals.ts"
import type { Lead } from "../../render/view.ts"
import { followupHint } from "../followup/hint.ts"
import { weighted } from "./read.ts"
import { FINAL_PLAN, type Lab, unblindRanking } from "./schema.ts"

function describeFirmness(state: RunState<Lab>): string {
  if (state.input.workflow === "rewrite") return "The judge alone rewrote it, and nobody has reviewed the changes."
  const [first, second] = unblindRanking(state)
  if (!first || !second) return withoutVote(state, state.input.workflow)
  const [best, next] = [first, second].map(
    ({ plan, model, score }) => `plan ${plan} (${model}, ${score.toFixed(1)} of 10)`,
  )
  return first.tied
    ? `The blind review could not tell ${best} from ${next}.`
    : `The blind review put ${best} ahead of ${next}.`
}

/** The reviewers that scored another plan above a winner, with what they said of the plan that they preferred. */
function listDissent(state: RunState<Lab>): string[] {
  const winners = unblindRanking(state).flatMap(({ rank, plan }) => (rank === 1 ? plan : []))
  // The judge scores twice, and is listed once.
  const bySeat = new Map<string, string>()
  for (const { seat, outcome } of state.turns.values()) {
    const scored = outcome?.ok ? (outcome.reading?.plans ?? []) : []
    const bestFirst = scored.map((plan) => ({ ...plan, score: weighted(plan.marks) })).sort((a, b) => b.score - a.score)
    const [top] = bestFirst
    const winner = bestFirst.find(({ label }) => winners.includes(label))
    if (!top || !winner || top.score === winner.score) continue
    const scores = `${top.score.toFixed(1)} to ${winner.score.toFixed(1)}`
    const claim = `${seatAndModel(state, seat)} preferred plan ${top.label} to plan ${winner.label}, by ${scores}`
    bySeat.set(seat, withReason(claim, top.comment))
  }
  return [...bySeat.values()]
}

function nextStep(state: RunState<Lab>): string {
  const { workflow, combines, folder } = state.input
  if (state.foreign || workflow === "ask") return followupHint(state)
  if (combines) return `Build from \`${folder}/${FINAL_PLAN}\`, or change it with \`moot plan --revise <text>\`.`
  return workflow === "blind_review"
    ? "Have each author answer its reviews: `moot lab --workflow revise`"
    : "Rank the plans: `moot lab --workflow blind_review`"
}

export function labLead(state: RunState<Lab>): Lead {
  return {
    title: state.input.combines ? "Final plan" : "Summary",
    conclusion: textOf(state, state.ending?.result),
    firmness: [describeFirmness(state)],
    dissent: listDissent(state),
    next: [nextStep(state)],
  }
}
