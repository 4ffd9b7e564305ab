import { RUBRIC } from "./read.ts"

export const ASK =
  "Answer the topic on your own. Lead with your answer, then the evidence, the main risk, and what would change your mind."

export const PLAN =
  "Write your own plan for the topic, in markdown, with these sections: Summary, Goals, Non-goals, Architecture, " +
  "Components, Data flow, Trade-offs, Risks, Open questions. Build on what the project already has. " +
  "Do not say who or what you are. Reply with the plan alone."

export const REVISE =
  "Revise your plan as the topic asks. Mend what its reviews rightly fault, and keep what is sound, edits by the user " +
  "included. Do not say who or what you are. Reply with the whole revised plan alone."

const ANCHORS =
  "Marks: 0-2 fails the criterion; 3-4 has faults that force a redesign; 5-6 works after changes that you can name; " +
  "7-8 is sound, with small gaps; 9-10 leaves you nothing to change. Clarity: can it be followed? Feasibility: can it " +
  "be built here? Scalability: does it hold as load grows? Maintainability: is it cheap to change? Completeness: does it meet the whole task?"

export function twoOrders(reviewer: number): string {
  return `Reviewer ${reviewer} scored the plans twice, in both orders. That is one opinion, not two.\n`
}

export const COMBINE =
  "You are the judge. The ranking was computed from the reviews, and stands. Write one plan that takes the best of " +
  "each, and mends the faults that the reviews found. Make it stand alone, ready to act on, with the same sections. " +
  "End with a short section that says which plan each main part comes from. Reply with the plan alone."

export function score(labels: readonly string[]): string {
  const line = Object.keys(RUBRIC)
    .map((name) => `${name}=<0-10>`)
    .join(" ")
  const task =
    labels.length > 1
      ? "Review each plan on its own merits: not by its length, its order or a guess at its author, and without comparing it to the others."
      : "Review the plan on its merits: not by its length or a guess at its author."
  return (
    `${task} ${ANCHORS}\nFor ${labels.length > 1 ? "each of" : "plan"} ${labels.join(", ")} write:\n## Plan <letter>\n<its strengths, its faults with evidence, and what to change>\n` +
    `SCORES <letter>: ${line}`
  )
}

export const REPAIR =
  "Your reply lacks the one SCORES line, with every mark from 0 to 10, for some plan. Give the review again.\n"

const COMPARE =
  "Say where they agree, where they differ and which side has the better evidence, and any point that only one made."

export const SUMMARY = {
  ask: `You are the judge. Open with the best answer to the topic. ${COMPARE}`,
  plan: `You are the judge. Open with the approach that you recommend. ${COMPARE}`,
  revise: `You are the judge. Open with the approach that you recommend now. ${COMPARE}`,
  rewrite:
    "The last attached file is a plan, which the user may have edited. The topic has the user's answers and wishes. Rewrite the " +
    "plan to take those in: settle each open question that they answer, and change whatever follows from them. Keep the " +
    "user's edits, and leave the rest as it is. Reply with the whole plan alone.",
  blind_review:
    "You are the judge. The ranking was computed from the reviews, and stands. Explain what put each plan where it is, " +
    "then write one combined plan that takes the best of each, saying which plan each part comes from.",
} as const
