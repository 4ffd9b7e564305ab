import type { RunState } from "../../log/fold.ts"
import { textOf } from "../../log/fold.ts"
import type { RunFile, RunFolder } from "../../render/run-folder.ts"
import { repliesBySeat } from "../../render/run-folder.ts"
import { modelsOf } from "../../render/totals.ts"
import type { Lab, LabPlan } from "./schema.ts"
import { FINAL_PLAN, plansOf } from "./schema.ts"
import { answerFile } from "./view.ts"

function blindReviewFiles(state: RunState<Lab>): Pick<RunFolder, "files" | "models" | "outdates"> {
  const { input } = state
  const plans = plansOf(state)
  const nameOf = (label: string): string => `plan-${label.toLowerCase()}`
  const authorOf = ({ model, author }: LabPlan): RunFolder["models"][number] => ({
    model,
    file: answerFile(input, author.name),
  })
  const mapping = Object.fromEntries(plans.map((plan) => [nameOf(plan.label), authorOf(plan)]))
  return {
    files: [
      ["blinds/mapping.json", JSON.stringify(mapping, null, 2)],
      ...plans.map(({ label, text }): RunFile => [`blinds/plans-blind/${nameOf(label)}.md`, text]),
      ...repliesBySeat(state, "scoring").map(([seat, text]): RunFile => [`reviews/review-${seat}.md`, text]),
    ],
    models: plans.map(authorOf),
    // Each blind review letters the plans afresh.
    outdates: /^(?:reviews|blinds\/plans-blind)\/[^/]+\.md$/,
  }
}

function answerFiles(state: RunState<Lab>): Pick<RunFolder, "files" | "models"> {
  const { input } = state
  const answers = repliesBySeat(state, input.workflow)
  const authors = new Map([
    ...input.plans.map(({ author, model }) => [author.name, model] as const),
    ...answers.map(([seat]) => [seat, modelsOf(state, seat)] as const),
  ])
  const prompt: RunFile[] = input.workflow === "revise" ? [] : [["prompt.md", input.topic]]
  return {
    files: [...prompt, ...answers.map(([seat, text]): RunFile => [answerFile(input, seat), text])],
    models: [...authors].map(([stem, model]) => ({ model, file: answerFile(input, stem) })),
  }
}

export function labFiles(state: RunState<Lab>): RunFolder {
  const { folder, workflow, combines } = state.input
  if (combines && plansOf(state).length) {
    const [written, reviewed] = [answerFiles(state), blindReviewFiles(state)]
    const combined = textOf(state, state.ending?.result)
    const final: RunFile[] = combined ? [[FINAL_PLAN, combined]] : []
    return { folder, workflow, ...written, files: [...written.files, ...reviewed.files, ...final] }
  }
  return { folder, workflow, ...(workflow === "blind_review" ? blindReviewFiles(state) : answerFiles(state)) }
}
