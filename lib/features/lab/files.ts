import { type RunState, textOf } from "../../log/fold.ts"
import { type RunFile, type RunFolder, repliesBySeat } from "../../render/run-folder.ts"
import { describeSeatModels } from "../../render/totals.ts"
import { FINAL_PLAN, type Lab, listPlans } from "./schema.ts"
import { answerFile } from "./view.ts"

function blindReviewFiles(state: RunState<Lab>): Pick<RunFolder, "files" | "models" | "outdates"> {
  const { input } = state
  const plans = listPlans(state)
  const namePlanFile = (label: string): string => `plan-${label.toLowerCase()}`
  const models = plans.map(({ model, author }) => ({ model, file: answerFile(input, author.name) }))
  const mapping = Object.fromEntries(plans.map(({ label }, index) => [namePlanFile(label), models[index]]))
  return {
    files: [
      ["blinds/mapping.json", JSON.stringify(mapping, null, 2)],
      ...plans.map(({ label, text }): RunFile => [`blinds/plans-blind/${namePlanFile(label)}.md`, text]),
      ...repliesBySeat(state, "scoring").map(([seat, text]): RunFile => [`reviews/review-${seat}.md`, text]),
    ],
    models,
    // Each blind review letters the plans afresh.
    outdates: /^(?:reviews|blinds\/plans-blind)\/[^/]+\.md$/,
  }
}

function answerFiles(state: RunState<Lab>): Pick<RunFolder, "files" | "models"> {
  const { input } = state
  const answers = repliesBySeat(state, input.workflow)
  const authors = new Map([
    ...input.plans.map(({ author, model }) => [author.name, model] as const),
    ...answers.map(([seat]) => [seat, describeSeatModels(state, seat)] as const),
  ])
  const prompt: RunFile[] = input.workflow === "revise" ? [] : [["prompt.md", input.topic]]
  return {
    files: [...prompt, ...answers.map(([seat, text]): RunFile => [answerFile(input, seat), text])],
    models: [...authors].map(([stem, model]) => ({ model, file: answerFile(input, stem) })),
  }
}

export function labFiles(state: RunState<Lab>): RunFolder {
  const { folder, workflow, combines } = state.input
  if (workflow === "blind_review") return { folder, workflow, ...blindReviewFiles(state) }
  const { files, models } = answerFiles(state)
  const combined = textOf(state, state.ending?.result)
  if (combines && listPlans(state).length) files.push(...blindReviewFiles(state).files)
  if (combines && combined) files.push([FINAL_PLAN, combined])
  return { folder, workflow, files, models }
}
