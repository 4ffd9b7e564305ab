import type { Passage } from "../../engine/compact.ts"
import { historyBudget, withinBudget } from "../../engine/compact.ts"
import { request, tagged } from "../../engine/prompt.ts"
import type { TurnRequest } from "../../engine/request.ts"
import type { Run } from "../../engine/run.ts"
import { quorumOf } from "../../engine/run.ts"
import type { Ending } from "../../log/events.ts"
import type { Seat } from "../../log/input.ts"
import { blindReview } from "./blind-review.ts"
import * as prompts from "./prompts.ts"
import type { Lab, LabInput } from "./schema.ts"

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

async function workApart(run: Run<Lab>, input: LabInput): Promise<{ passages: Passage[]; closing: string[] }> {
  const results = await run.turns(input.workflow, labRequests(input), {
    need: Math.min(input.seats.length, quorumOf(input.seats.length)),
  })
  // The judge is given numbers, not names: models favour their own text.
  const passages = results.flatMap((result, index) =>
    result.ok ? [tagged("answer", result.text, { by: `Expert ${index + 1}` })] : [],
  )
  return { passages, closing: [] }
}

export async function lab(run: Run<Lab>, input: LabInput): Promise<Ending> {
  const { passages, closing } = await (input.workflow === "blind_review"
    ? blindReview(run, input)
    : workApart(run, input))
  const ask = [...closing, prompts.SUMMARY[input.workflow]]
  const seen = await withinBudget(run, input, passages, {
    batch: "synthesis",
    round: null,
    budget: historyBudget(input, input.judge, ask),
  })
  const { key } = await run.turn(
    "synthesis",
    request(input, input.judge, { phase: "synthesis", round: null, access: "later", prompt: [...seen, ...ask] }),
  )
  return { outcome: "answered", stop: "answered", result: key }
}
