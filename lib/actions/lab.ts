import type { PanelInput, Seat } from "../log/inputs.ts"
import { judgeRequests, reviewRequests } from "../protocols/panel/blind.ts"
import { panelRequests } from "../protocols/panel/panel.ts"
import { letterAt } from "../rules/ballot.ts"
import { shuffled, withoutSelfReference } from "../rules/blind.ts"
import { roomBeside } from "../rules/budget.ts"
import { LIMITS } from "../rules/limits.ts"
import { Refusal } from "../rules/refusal.ts"
import { selected } from "../rules/selector.ts"
import { distinct, shortName } from "../rules/slug.ts"
import { line } from "../views/blocks.ts"
import { leftOutBlocks } from "../views/findings.ts"
import { toChat } from "../views/markdown.ts"
import { collectChanges } from "../workspace/changes.ts"
import { Guard } from "../workspace/guard.ts"
import { action, EXIT, type Reply } from "./action.ts"
import { LabLine } from "./calls.ts"
import { findPlans, type PlanSet } from "./lab-plans.ts"
import { launch } from "./launch.ts"
import { plainSeat } from "./roster.ts"
import { commonInput, openVenue, type Venue } from "./venue.ts"

const DEFAULT_PROMPTS: Partial<Record<LabLine["workflow"], string>> = {
  code_review: "Review the current changes.",
  blind_review: "Review the plans.",
  revise: "Revise the plans, using their reviews.",
}

/** A seat is named by its file stem. One model, unless the call asks for just that, takes two seats. */
function labSeats({ roster }: Venue, models: readonly string[] | undefined): Seat[] {
  const found = roster.seats(models)
  const chains = found.length === 1 && !models ? [...found, ...found] : found
  if (chains.length > LIMITS.seats)
    throw new Refusal(
      `The lab takes at most ${LIMITS.seats} models, and ${chains.length} are configured. Pick some with --models.`,
    )
  const names = distinct(chains.map((chain) => roster.stemOf(chain)))
  return chains.map((chain, index) => plainSeat(names[index] ?? "", chain))
}

function revisers({ roster, catalog }: Venue, { plans }: PlanSet, models: readonly string[] | undefined): Seat[] {
  const authors = plans.map(({ author }) => author)
  const chosen = (models ?? []).map((name) => {
    if (name.includes("#"))
      throw new Refusal(`A plan is revised with the variant that wrote it, so leave the # out of "${name}".`)
    const among = selected(
      name,
      authors.map((author) => author.models[0].id),
    )
    const author = authors.find((each) => each.name === name) ?? authors[among ?? -1]
    if (!author)
      throw new Refusal(
        `"${name}" wrote none of these plans. Their authors are: ${authors.map((each) => each.name).join(", ")}.`,
      )
    return author
  })
  const seats = [...new Set(models ? chosen : authors)].filter((author) => {
    const connected = author.models.some(({ id }) => catalog.models.some((model) => model.id === id))
    if (!connected) roster.notices.add(`${author.models[0].id} is not connected, so its plan was not revised.`)
    return connected
  })
  if (seats.length === 0) throw new Refusal("None of the plans' authors is connected.")
  return seats
}

/** Letters go by a seeded shuffle, so that they say nothing of the authors. */
function blinded({ plans, folder }: PlanSet, seed: number): PlanSet["plans"] {
  if (plans.length < 2) throw new Refusal(`A blind review needs two plans or more, and ${folder} has one.`)
  const names = plans.flatMap(({ model, author }) => [model, shortName(model), author.name])
  return shuffled(plans, seed).map((plan, index) => ({
    ...plan,
    label: letterAt(index),
    text: withoutSelfReference(plan.text, names),
    reviews: [],
  }))
}

/** A plan is never shortened for its reviser or its reviewers, so one that does not fit is refused now. */
function refuseOversize(input: PanelInput): void {
  const requests =
    input.workflow === "blind_review"
      ? [...reviewRequests(input), ...(input.plans.length === 2 ? judgeRequests(input) : [])]
      : panelRequests(input)
  const over = requests.find(({ seat, system, prompt }) => roomBeside(seat.window, [system, ...prompt]) < 0)
  if (over && input.plans.length)
    throw new Refusal(
      `The plans are too long for ${over.seat.name}, which takes ${over.seat.window} tokens. Shorten them, or choose other models.`,
    )
}

async function reviewCode(venue: Venue, call: LabLine, topic: string): Promise<Reply> {
  const { context, catalog, settings, mask, roster } = venue
  const seating = { seats: labSeats(venue, call.models), judge: plainSeat("judge", roster.judge()) }
  // The lab's folder is not hidden here: a change could name any folder as that.
  const guard = new Guard(context.project, catalog.readRules)
  const { from, touched, ...packet } = await collectChanges(guard, mask, call.base, settings.lab.output_dir)
  const common = await commonInput(venue, "review", { topic, files: call.files, ...seating, change: { from, touched } })
  if (packet.changes.length) return launch({ protocol: "review", ...common, ...packet, folder: "" }, venue, call)
  const { leftOut } = packet
  const complete = !leftOut.some(({ gap }) => gap)
  const said = complete
    ? "There are no changes to review, so no model was called."
    : "The review is incomplete: no changed file could be read, so no model was called."
  return {
    text: toChat([line(said), ...leftOutBlocks(leftOut)]),
    json: () => ({ id: null, status: "finished", outcome: null, complete, left_out: leftOut }),
    exit: complete ? EXIT.ok : EXIT.incomplete,
  }
}

export const lab = action(LabLine, async (call, context) => {
  const { workflow } = call
  const topic = call.prompt ?? DEFAULT_PROMPTS[workflow]
  if (!topic) throw new Refusal(`The workflow ${workflow} needs a prompt.`)
  if (call.base && workflow !== "code_review") throw new Refusal("`base` is only for a code review.")
  const usesPlans = workflow === "revise" || workflow === "blind_review"
  if (call.run && !usesPlans) throw new Refusal("`run` is only for the workflows revise and blind_review.")
  const venue = await openVenue(context, "lab")
  if (workflow === "code_review") return reviewCode(venue, call, topic)

  const set = usesPlans ? findPlans(venue, call.run) : null
  const seed = crypto.getRandomValues(new Uint32Array(1))[0] ?? 0
  const input: PanelInput = {
    protocol: "panel",
    ...(await commonInput(venue, "panel", {
      topic,
      context: set ? `The plans were written for this task:\n${set.task}` : "",
      files: call.files,
      seats: set && workflow === "revise" ? revisers(venue, set, call.models) : labSeats(venue, call.models),
      judge: plainSeat("judge", venue.roster.judge()),
    })),
    workflow,
    folder: set?.folder ?? "",
    plans: set && workflow === "blind_review" ? blinded(set, seed) : (set?.plans ?? []),
    seed,
  }
  refuseOversize(input)
  return launch(input, venue, call)
})
