import { Refusal } from "../../base/refusal.ts"
import { roomBeside } from "../../base/tokens.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { commonInput } from "../../commands/common-input.ts"
import { launchNew } from "../../commands/launch.ts"
import { openEnvironment, plainSeat, type RunEnvironment, seatsByStem, selected } from "../../engine/index.ts"
import type { Seat } from "../../log/input.ts"
import { blindPlans, judgeRequests, reviewRequests } from "./blind-review.ts"
import type { LabCall } from "./index.ts"
import { labRequests } from "./lab.ts"
import { findPlans, type PlanSet } from "./plans.ts"
import { labProtocol } from "./protocol.ts"
import type { LabInput } from "./schema.ts"

const DEFAULT_PROMPTS: Partial<Record<LabCall["workflow"], string>> = {
  blind_review: "Review the plans.",
  revise: "Revise the plans, using their reviews.",
}

function seatRevisers({ roster, catalog }: RunEnvironment, { plans }: PlanSet, models?: readonly string[]): Seat[] {
  const authors = plans.map(({ author }) => author)
  const ids = authors.map((author) => author.models[0].id)
  const chosen = models?.map((name) => {
    if (name.includes("#"))
      throw new Refusal(`A plan is revised with the variant that wrote it, so leave the # out of "${name}".`)
    const among = selected(name, ids)
    const author = authors.find((each) => each.name === name) ?? authors[among ?? -1]
    if (author) return author
    const names = authors.map((each) => each.name).join(", ")
    throw new Refusal(`"${name}" wrote none of these plans. Their authors are: ${names}.`)
  })
  const seats = [...new Set(chosen ?? authors)].filter((author) => {
    const connected = author.models.some(({ id }) => catalog.models.some((model) => model.id === id))
    if (!connected) roster.notices.add(`${author.models[0].id} is not connected, so its plan was not revised.`)
    return connected
  })
  if (seats.length === 0) throw new Refusal("None of the plans' authors is connected.")
  return seats
}

/** A plan is never shortened for its reviser or its reviewers, so one that does not fit is refused now. */
function refuseOversize(input: LabInput): void {
  const requests =
    input.workflow === "blind_review"
      ? [...reviewRequests(input), ...(input.plans.length === 2 ? judgeRequests(input) : [])]
      : labRequests(input)
  const over = requests.find(({ seat, system, prompt }) => roomBeside(seat.window, [system, ...prompt]) < 0)
  if (over && input.plans.length)
    throw new Refusal(
      `The plans are too long for ${over.seat.name}, which takes ${over.seat.window} tokens. Shorten them, or choose other models.`,
    )
}

interface LabRequest extends LabCall {
  web?: boolean | undefined
  combines?: boolean
}

export async function startLab(
  { workflow, run, web, combines = false, ...call }: LabRequest,
  context: Context,
): Promise<Reply> {
  const usesPlans = workflow === "revise" || workflow === "blind_review"
  if (run && !usesPlans) throw new Refusal("`run` is only for the workflows revise and blind_review.")
  if (workflow === "code_review") return context.registry.verb("review").run({ ...call, writesFolder: true }, context)
  const topic = call.prompt ?? DEFAULT_PROMPTS[workflow]
  if (!topic) throw new Refusal(`The workflow ${workflow} needs a prompt.`)
  if (call.prove && workflow === "blind_review") throw new Refusal("A blind review has no tools, so leave out --prove.")
  if (call.base) throw new Refusal("`base` is only for a code review.")

  const environment = await openEnvironment(context, "lab")
  const { roster } = environment
  const set = usesPlans ? findPlans(environment, run) : null
  const common = await commonInput(environment, labProtocol, {
    topic,
    context: set ? `The plans were written for this task:\n${set.task}` : "",
    files: call.files,
    web,
    // Plans are scored without tools.
    prove: call.prove ?? (environment.settings.prove && workflow !== "blind_review"),
    seats:
      set && workflow === "revise" ? seatRevisers(environment, set, call.models) : seatsByStem(roster, call.models),
    judge: plainSeat("judge", roster.judge()),
  })
  const isReview = set && workflow === "blind_review"
  if (isReview && set.plans.length < 2)
    throw new Refusal(`A blind review needs two plans or more, and ${set.folder} has one.`)
  if (combines && common.seats.length < 2) throw new Refusal("`plan` compares plans, so it needs two models or more.")
  // The chat may have named the plans' authors since, so a blind review gets it as it was before they were written.
  const chat = isReview ? common.chat && set.chat : common.chat
  const seed = crypto.getRandomValues(new Uint32Array(1))[0] ?? 0
  const plans = isReview ? blindPlans(set.plans, seed) : (set?.plans ?? [])
  const input: LabInput = { ...common, chat, combines, workflow, folder: set?.folder ?? "", plans, seed }
  refuseOversize(input)
  return launchNew(environment, labProtocol, input, { verbose: call.verbose })
}
