import { words } from "../../base/text.ts"
import { decisionsOf, type RunState, textOf } from "../../log/fold.ts"
import { type Block, bullets, heading, line, linkTo, prose, section, table } from "../../render/blocks.ts"
import { describeSeatModels } from "../../render/totals.ts"
import type { DecisionRecord, RunView } from "../../render/view.ts"
import { labLead } from "./lead.ts"
import { weighted } from "./read.ts"
import { FINAL_PLAN, type Lab, type LabInput, listPlans, unblindRanking } from "./schema.ts"

/** The file that holds a seat's answer or plan, within the run's folder. */
export function answerFile({ workflow }: LabInput, stem: string): string {
  return `${workflow === "ask" ? "responses" : "plans"}/${stem}.md`
}

function rankingBlocks(state: RunState<Lab>): Block[] {
  const { input } = state
  const [decision] = decisionsOf(state, "ranking")
  if (!decision) return []
  const rows = unblindRanking(state).map(({ rank, tied, plan, model, stem, score, low, high, reviews }) => [
    tied ? `${rank} (tie)` : rank,
    linkTo(`plan-${plan}`, `Plan ${plan}`),
    `${model} (${answerFile(input, stem)})`,
    score.toFixed(1),
    `${low.toFixed(1)} to ${high.toFixed(1)}`,
    reviews,
  ])
  const judges = describeSeatModels(state, input.judge.name)
    .split(", ")
    .map((name) => name.replace(/#.*/, ""))
  const own = listPlans(state)
    .filter(({ model }) => judges.includes(model))
    .map(({ label }) => `plan ${label}`)
  const method = decision.byJudge
    ? "The reviewers could not compare every plan without scoring their own, so the judge's scores, given in both orders, rank them."
    : "Scores are weighted by the rubric, and corrected for harsh and lenient reviewers. Nobody scored their own plan."
  return section(
    "Ranking",
    table(["Rank", "Plan", "Author", "Score of 10", "Spread", "Reviews"], rows),
    bullets([
      method,
      ...(own.length ? [`The judge is also the author of ${own.join(" and ")}, and may favour its own text.`] : []),
    ]),
  )
}

function labBlocks(state: RunState<Lab>): Block[] {
  const { input } = state
  const summary = textOf(state, state.ending?.result)
  const answers = input.seats.flatMap(({ name }, index) => {
    const text = textOf(state, `${input.workflow}/${name}`)
    return text ? [{ title: `Expert ${index + 1}`, name, text }] : []
  })
  const experts = answers.map(
    ({ title, name }) => `${title} is ${describeSeatModels(state, name)}: ${answerFile(input, name)}`,
  )
  const finalPlan = input.combines && summary ? `, and the plan is ${FINAL_PLAN}` : ""
  return [
    ...rankingBlocks(state),
    ...(unblindRanking(state).length ? [] : section("Experts", bullets(experts))),
    ...(summary ? [] : section("Answers", ...answers.flatMap(({ title, text }) => [heading(3, title), prose(text)]))),
    ...(state.foreign ? [] : [line(`The files are in ${input.folder}/${finalPlan}`)]),
  ]
}

/** The plans as their reviewers read them, best first. */
function describeRankedPlans(state: RunState<Lab>): (DecisionRecord["options"][number] & { letter: string })[] {
  return unblindRanking(state).map(({ plan, model, rank, score }) => ({
    letter: plan,
    name: `Plan ${plan}, by ${model}`,
    reasons: [
      line(`Ranked ${rank}, with ${score.toFixed(1)} of 10.`),
      prose(listPlans(state).find(({ label }) => label === plan)?.text ?? ""),
    ],
  }))
}

function planBlocks(state: RunState<Lab>): Block[] {
  const plans = describeRankedPlans(state).flatMap(({ letter, name, reasons }) => [
    heading(3, name, `plan-${letter}`),
    ...reasons,
  ])
  return section("The plans", ...plans)
}

export const labView: RunView<Lab> = {
  kind: ({ workflow }) => (workflow === "rewrite" ? "plan" : words(workflow)),
  lead: labLead,
  blocks: labBlocks,
  details: planBlocks,
  json: (state) => ({ folder: state.input.folder, ranking: unblindRanking(state) }),
  describeReading: ({ plans }) => plans.map(({ label, marks }) => `${label}: ${weighted(marks).toFixed(1)}`).join(", "),
  describeDecision: (decision) =>
    decision.kind === "ranking"
      ? `Ranking: ${decision.ranks.map(({ rank, plan }) => `${rank}. plan ${plan}`).join(", ")}`
      : null,
  record(state) {
    const options = describeRankedPlans(state)
    const outcome = 'Chosen option: "the combined plan", because it takes the best of those ranked.'
    return options.length ? { options, outcome, dissent: [] } : null
  },
}
