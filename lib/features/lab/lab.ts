import type { Passage, Run, TurnRequest, TurnResult } from "../../engine/index.ts"
import { evidenceOf, historyBudget, quorumOf, request, tagged, withinBudget } from "../../engine/index.ts"
import type { Ending } from "../../log/events.ts"
import type { Seat } from "../../log/input.ts"
import { blinded } from "./anonymity.ts"
import { blindReview } from "./blind-review.ts"
import * as prompts from "./prompts.ts"
import type { Lab, LabInput, LabPlan } from "./schema.ts"

function task(input: LabInput, seat: Seat): string[] {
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
    request(input, seat, { phase: input.workflow, round: 1, access: "opening", prompt: task(input, seat) }),
  )
}

function workApart(run: Run<Lab>, input: LabInput): Promise<TurnResult<Lab>[]> {
  const need = Math.min(input.seats.length, quorumOf(input.seats.length))
  return run.turns(input.workflow, labRequests(input), { need })
}

/** What the judge is given: passages that may be compressed, and what follows them whole. */
async function workFor(run: Run<Lab>, input: LabInput): Promise<{ passages: Passage[]; closing: string[] }> {
  if (input.workflow === "blind_review") return blindReview(run, input, [])
  const results = await workApart(run, input)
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
  const { plans } = await run.step("blinded/1", () => ({ kind: "blinded", plans: blinded(written, input.seed) }))
  const seats = written.map(({ author }) => author)
  return blindReview(run, { ...input, seats, plans }, evidence)
}

export async function lab(run: Run<Lab>, input: LabInput): Promise<Ending> {
  const { passages, closing } = await workFor(run, input)
  const ask = [...closing, input.combines ? prompts.COMBINE : prompts.SUMMARY[input.workflow]]
  const seen = await withinBudget(run, input, passages, {
    batch: "synthesis",
    round: null,
    budget: historyBudget(input, input.judge, ask),
  })
  const step = { phase: "synthesis", round: null, role: "judge", access: "later" } as const
  const { key } = await run.turn("synthesis", request(input, input.judge, { ...step, prompt: [...seen, ...ask] }))
  return { outcome: "answered", stop: "answered", result: key }
}
