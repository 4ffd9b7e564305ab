import { existsSync } from "node:fs"
import { basename, join } from "node:path"
import { Refusal } from "../../base/refusal.ts"
import { type OtherRuns, type RunEnvironment, RunStore } from "../../engine/index.ts"
import type { RunState } from "../../log/fold.ts"
import type { Chat } from "../../log/input.ts"
import { readText } from "../../workspace/file-text.ts"
import { LAB, type Lab, type LabPlan, listPlans } from "./schema.ts"
import { answerFile } from "./view.ts"

/* Finds the plans that a revision or a blind review works on. */

type LabRun = RunState<Lab>

function planRuns(runs: OtherRuns): IteratorObject<LabRun> {
  return runs
    .of(LAB)
    .filter(({ input, foreign }) => input.workflow !== "ask" && input.workflow !== "rewrite" && !foreign)
}

function findFolder(store: RunStore, name: string | undefined): string {
  const isIt = ({ id, input }: LabRun): boolean =>
    !name || name === "last" || name === "latest" || id.startsWith(name) || basename(input.folder) === basename(name)
  const run = planRuns(store).find(isIt)
  if (run) return run.input.folder
  const latest = planRuns(store).take(10)
  const known = [...new Set(latest.map(({ input }) => basename(input.folder)))]
  throw new Refusal(
    known.length
      ? `No plans are named "${name}". The latest are: ${known.join(", ")}.`
      : "There are no plans yet. Make some with the workflow `plan`.",
  )
}

/** The reviews of one plan, from the blind reviews since it was last written. `runs` are the folder's, newest first. */
function listReviews(runs: readonly LabRun[], stem: string): string[] {
  const latest = runs.find(({ input, turns, ending }) =>
    input.workflow === "blind_review" ? ending : turns.get(`${input.workflow}/${stem}`)?.outcome?.ok,
  )
  const label = (latest ? listPlans(latest) : []).find(({ author }) => author.name === stem)?.label
  return [...(latest?.turns.values() ?? [])].flatMap(({ outcome }) =>
    outcome?.ok && outcome.reading
      ? outcome.reading.plans.filter((plan) => plan.label === label).map(({ comment }) => comment)
      : [],
  )
}

export interface PlanSet {
  folder: string
  /** What the plans were first asked to solve. */
  task: string
  chat: Chat | undefined
  plans: LabPlan[]
}

/** The log says who wrote each plan, and the disk says what it now holds. */
export function findPlans(environment: RunEnvironment, name: string | undefined): PlanSet {
  const { project } = environment.context
  using store = new RunStore(project.root, environment.protocols)
  const folder = findFolder(store, name)
  const runs: LabRun[] = []
  for (const run of planRuns(store)) {
    if (run.input.folder !== folder) continue
    runs.push(run)
    if (run.input.workflow === "plan") break
  }
  const first = runs.find(({ input }) => input.workflow === "plan")?.input
  if (!first) throw new Refusal(`The run that made the plans in ${folder} is no longer in the log.`)

  const plans = first.seats.flatMap((author): LabPlan[] => {
    const written = runs
      .map(({ input, turns }) => turns.get(`${input.workflow}/${author.name}`)?.outcome)
      .find((outcome) => outcome?.ok)
    if (!written?.ok) return []
    const path = join(project.root, folder, answerFile(first, author.name))
    if (!existsSync(path)) {
      environment.roster.notices.add(`${answerFile(first, author.name)} is gone, so its plan was left out.`)
      return []
    }
    const text = readText(environment.fileGuard, path).trim()
    return [{ author, model: written.model.id, label: "", text, reviews: listReviews(runs, author.name) }]
  })
  if (plans.length === 0) throw new Refusal(`${folder} holds no plans. If its run is paused, resume that first.`)
  return { folder, task: [first.topic, first.context].filter(Boolean).join("\n\n"), chat: first.chat, plans }
}

/** A later run has revised this run's plans, so its files must not go back into their folder. */
export function isSuperseded(store: OtherRuns, { id, input }: LabRun): boolean {
  if (input.workflow === "ask" || input.workflow === "rewrite") return false
  const revises = ({ turns }: LabRun): boolean =>
    [...turns.values()].some(
      ({ phase, outcome, attempts }) => phase === "revise" && outcome?.ok && !attempts.at(-1)?.inherited,
    )
  const latest = planRuns(store).find((run) => run.id === id || (run.input.folder === input.folder && revises(run)))
  return latest !== undefined && latest.id !== id
}
