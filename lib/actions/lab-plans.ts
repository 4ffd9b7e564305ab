import { existsSync } from "node:fs"
import { basename, join } from "node:path"
import type { RunState } from "../log/fold.ts"
import type { LabPlan, PanelInput } from "../log/inputs.ts"
import { Log } from "../log/log.ts"
import { isKind } from "../log/readings.ts"
import { Refusal } from "../rules/refusal.ts"
import { answerFile } from "../views/panel.ts"
import { readAttachments } from "../workspace/attachments.ts"
import type { Venue } from "./venue.ts"

/* Finds the plans that a revision or a blind review works on. */

type PanelRun = RunState & { input: PanelInput }

function* planRuns(log: Log): Generator<PanelRun> {
  for (const id of log.ofProtocol("panel")) {
    const state = log.read(id)
    const { input } = state
    if (input.protocol === "panel" && input.workflow !== "ask" && !state.foreign) yield { ...state, input }
  }
}

function folderNamed(log: Log, name: string | undefined): string {
  const isIt = ({ id, input }: PanelRun): boolean =>
    !name || name === "last" || name === "latest" || id.startsWith(name) || basename(input.folder) === basename(name)
  const run = planRuns(log).find(isIt)
  if (run) return run.input.folder
  const known = [
    ...new Set(
      planRuns(log)
        .take(10)
        .map(({ input }) => basename(input.folder)),
    ),
  ]
  throw new Refusal(
    known.length
      ? `No plans are named "${name}". The latest are: ${known.join(", ")}.`
      : "There are no plans yet. Make some with the workflow `plan`.",
  )
}

/** The reviews of one plan, from the blind reviews since it was last written. `runs` are the folder's, newest first. */
function reviewsOf(runs: readonly PanelRun[], stem: string): string[] {
  const latest = runs.find(({ input, turns, ending }) =>
    input.workflow === "blind_review" ? ending : turns.get(`${input.workflow}/${stem}`)?.outcome?.ok,
  )
  const label = latest?.input.plans.find(({ author }) => author.name === stem)?.label
  return [...(latest?.turns.values() ?? [])].flatMap(({ outcome }) =>
    outcome?.ok && isKind(outcome.reading, "scores")
      ? outcome.reading.plans.filter((plan) => plan.label === label).map(({ comment }) => comment)
      : [],
  )
}

export interface PlanSet {
  folder: string
  /** What the plans were first asked to solve. */
  task: string
  plans: LabPlan[]
}

/** The log says who wrote each plan, and the disk says what it now holds. */
export function findPlans(venue: Venue, name: string | undefined): PlanSet {
  const { project } = venue.context
  using log = new Log(project.root)
  const folder = folderNamed(log, name)
  const runs: PanelRun[] = []
  for (const run of planRuns(log)) {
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
    if (!existsSync(path))
      venue.roster.notices.add(`${answerFile(first, author.name)} is gone, so its plan was left out.`)
    return readAttachments(venue.fileGuard, existsSync(path) ? [path] : []).map(({ text }) => ({
      author,
      model: written.model.id,
      label: "",
      text: text.trim(),
      reviews: reviewsOf(runs, author.name),
    }))
  })
  if (plans.length === 0) throw new Refusal(`${folder} holds no plans. If its run is paused, resume that first.`)
  return { folder, task: [first.topic, first.context].filter(Boolean).join("\n\n"), plans }
}

/** A later run has revised this run's plans, so its files must not go back into their folder. */
export function isSuperseded(root: string, { id, input }: RunState): boolean {
  if (input.protocol !== "panel" || input.workflow === "ask") return false
  using log = new Log(root)
  const revises = ({ turns }: PanelRun): boolean =>
    [...turns.values()].some(
      ({ phase, outcome, attempts }) => phase === "revise" && outcome?.ok && !attempts.at(-1)?.inherited,
    )
  const latest = planRuns(log).find((run) => run.id === id || (run.input.folder === input.folder && revises(run)))
  return latest !== undefined && latest.id !== id
}
