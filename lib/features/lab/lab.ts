import { askJudge, evidenceOf, quorumOf, type Run, request, type TurnRequest, tagged } from "../../engine/index.ts"
import type { Ending } from "../../log/events.ts"
import type { Seat } from "../../log/input.ts"
import { blindPlans, blindReview, type SeatsWork } from "./blind-review.ts"
import * as prompts from "./prompts.ts"
import type { Lab, LabInput, LabPlan } from "./schema.ts"

function writeTask(input: LabInput, seat: Seat): string[] {
  if (input.workflow !== "revise") return [input.workflow === "ask" ? prompts.ASK : prompts.PLAN]
  const own = input.plans.filter(({ author }) => author.name === seat.name)
  return [
    ...own.flatMap(({ text, reviews }) => [
      ...tagged("your-plan", text),
      ...reviews.flatMap((review) => tagged("review", review)),
    ]),
    prompts.REVISE,
  ]
}

export function labRequests(input: LabInput): TurnRequest[] {
  return input.seats.map((seat) =>
    request(input, seat, { phase: input.workflow, round: 1, access: "opening", prompt: writeTask(input, seat) }),
  )
}

async function askSeats(run: Run<Lab>, input: LabInput): Promise<SeatsWork> {
  if (input.workflow === "blind_review") return blindReview(run, input, [])
  const need = Math.min(input.seats.length, quorumOf(input.seats.length))
  const results = await run.turns(input.workflow, labRequests(input), { need })
  const evidence = evidenceOf(results)
  if (!input.combines) {
    // The judge is given numbers, not names: models favour their own text.
    const passages = results.flatMap((result, index) =>
      result.ok ? [tagged("answer", result.text, { by: `Expert ${index + 1}` })] : [],
    )
    return { passages, closing: evidence }
  }
  const written = results.flatMap((result): LabPlan[] =>
    result.ok ? [{ author: result.seat, model: result.model.id, label: "", text: result.text, reviews: [] }] : [],
  )
  const { plans } = await run.step("blinded/1", () => ({ kind: "blinded", plans: blindPlans(written, input.seed) }))
  const seats = written.map(({ author }) => author)
  return blindReview(run, { ...input, seats, plans }, evidence)
}

export async function lab(run: Run<Lab>, input: LabInput): Promise<Ending> {
  const { workflow, combines } = input
  const { passages, closing } = workflow === "rewrite" ? { passages: [], closing: [] } : await askSeats(run, input)
  const task = [...closing, combines && workflow === "plan" ? prompts.COMBINE : prompts.SUMMARY[workflow]]
  const { key } = await askJudge(run, input, { phase: "synthesis", history: passages, task })
  return { outcome: "answered", stop: "answered", result: key }
}
