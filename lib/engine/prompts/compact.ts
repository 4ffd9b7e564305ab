import { clip, imageTokens, newestThatFit, pack, roomBeside, tokensOf } from "../../base/tokens.ts"
import type { Payloads } from "../../log/fold.ts"
import type { CommonInput, Seat } from "../../log/input.ts"
import type { Run } from "../run/run.ts"
import type { Answer, TurnRequest } from "../turns/request.ts"
import { materials, request, systemPrompt, tagged } from "./prompt.ts"

/** One seat's contribution, as prompt parts. */
export type Passage = string[]

const SUMMARY_SHARE = 0.4
const SMALLEST_BUDGET = 200

/** The tokens of history that a seat's turn holds: the budget, or less where its window is smaller. */
export function historyBudget(input: CommonInput, seat: Seat, beside: readonly string[] = []): number {
  const system = systemPrompt(input, input.tools !== "never")
  const room = roomBeside(seat.window - imageTokens(input.images), [system, ...materials(input), seat.brief, ...beside])
  return Math.max(SMALLEST_BUDGET, Math.min(input.budget, room))
}

export interface Compaction {
  batch: string
  round: number | null
  budget: number
}

/** The passages whole if they fit. Otherwise logged turns of the judge's model compress the oldest. */
export async function withinBudget<P extends Payloads>(
  run: Run<P>,
  input: CommonInput,
  passages: readonly Passage[],
  { batch, round, budget }: Compaction,
): Promise<string[]> {
  if (tokensOf(passages.flat()) <= budget) return passages.flat()
  const split = passages.length - newestThatFit(passages, budget * (1 - SUMMARY_SHARE), tokensOf)
  const whole = passages.slice(split).flat()

  const system = systemPrompt(input, false, "judge")
  const topic = tagged("topic", clip(input.topic, 500))
  const room = roomBeside(input.judge.window, [system, ...topic])
  const groups = pack(passages.slice(0, split), room, tokensOf)
  const share = Math.floor((budget - tokensOf(whole)) / groups.length) - 20
  const ask =
    `Compress these contributions to at most ${Math.max(20, Math.floor(share / 3))} words. For each author keep the ` +
    "position, the evidence, the figures and any dissent. Add nothing, and favour nobody."
  const requests = groups.map((group, index): TurnRequest => {
    const parts = tokensOf(group.flat()) > room ? [clip(group.flat().join(""), room)] : group.flat()
    return {
      seat: input.judge,
      id: String(index + 1),
      phase: "summary",
      round,
      system,
      tools: [],
      prompt: [...topic, ...parts, ask],
    }
  })
  const summaries = await run.turns(`summary/${batch}`, requests, { need: requests.length })
  return [...summaries.flatMap((summary) => (summary.ok ? tagged("summary", clip(summary.text, share)) : [])), ...whole]
}

interface JudgeQuestion {
  phase: string
  /** Left out for the closing turn, which belongs to no round. */
  round?: number | null
  history: readonly Passage[]
  /** Tells the judge who it is, between the history and the task. */
  persona?: string
  task: readonly string[]
}

/** Compresses the history until it fits beside the task, and then asks the judge. */
export async function askJudge<P extends Payloads>(
  run: Run<P>,
  input: CommonInput,
  { phase, round = null, history, persona, task }: JudgeQuestion,
): Promise<Answer<P>> {
  const batch = round === null ? phase : `${phase}/${round}`
  const budget = historyBudget(input, input.judge, task)
  const seen = await withinBudget(run, input, history, { batch, round, budget })
  const prompt = [...seen, ...(persona ? [persona] : []), ...task]
  // A judge that sits alone, as the advisor does, must do its own reading.
  const access = input.seats.length ? "later" : "opening"
  return run.turn(batch, request(input, input.judge, { phase, round, role: "judge", access, prompt }))
}
