import { imageTokens, tokensOf } from "../../base/tokens.ts"
import type { Turn } from "../../log/fold.ts"
import type { CommonInput, Seat } from "../../log/input.ts"
import { materials, systemPrompt } from "../prompts/prompt.ts"
import type { ModelInfo } from "../turns/host.ts"

/* What a run is likely to cost, before it starts. */

/** One kind of turn that a seat will take. */
export interface ExpectedTurns {
  seat: Seat
  /** How many, at the least and at the most. */
  turns: [least: number, most: number]
  /** The tokens that each gets besides the materials, where they are known. */
  tokens?: number
  /** How many other replies each is shown. */
  replies?: number
  /** It has tools under `seat_tools: "opening"`. */
  isOpening?: boolean
}

export interface Forecast {
  turns: ExpectedTurns[]
  /** What the protocol sends besides the materials. */
  sends?: [what: string, text: string][]
}

export interface Forecaster<Input = CommonInput> {
  /** For `--dry-run`. The default is one turn for each seat, then the judge's. */
  forecast?(input: Input): Forecast
}

export interface PriceRange {
  requests: [least: number, most: number]
  dollars: [least: number, most: number]
  /** The models that have no price, and are left out of `dollars`. */
  unpriced: string[]
}

/** A terse model that reads nothing, and a wordy one that thinks and reads much. */
const SHORT = { reply: 300, thought: 0, steps: 0 }
const LONG = { reply: 1500, thought: 1500, steps: 5 }
const READ_TOKENS = 3000
const TASK_TOKENS = 200

export function forecastOf(protocol: Forecaster, input: CommonInput): Forecast {
  const once = (seat: Seat, replies: number): ExpectedTurns => ({ seat, turns: [1, 1], replies, isOpening: !replies })
  const own = protocol.forecast?.(input) ?? {
    turns: [...input.seats.map((seat) => once(seat, 0)), once(input.judge, input.seats.length)],
  }
  return { ...own, turns: [...(input.researcher ? [once(input.researcher, 0)] : []), ...own.turns] }
}

/** The turns that are left once each seat's `recorded` ones are taken off, the first first. */
export function withoutRecorded(expected: readonly ExpectedTurns[], recorded: readonly Turn[]): ExpectedTurns[] {
  const ended = recorded.filter(({ outcome, phase }) => outcome && phase !== "repair" && phase !== "summary")
  const bySeat = Map.groupBy(ended, ({ seat }) => seat)
  return expected.map((each) => {
    const [least, most] = each.turns
    const done = bySeat.get(each.seat.name)?.splice(0, most).length ?? 0
    return { ...each, turns: [Math.max(0, least - done), most - done] }
  })
}

export function priceRange(
  input: CommonInput,
  expected: readonly ExpectedTurns[],
  models: readonly ModelInfo[],
): PriceRange {
  const priceOf = ({ seat }: ExpectedTurns): ModelInfo["price"] =>
    models.find(({ id }) => id === seat.models[0].id)?.price ?? null
  const total = (end: 0 | 1): { requests: number; dollars: number } => {
    const { reply, thought, steps } = end ? LONG : SHORT
    const sum = { requests: 0, dollars: 0 }
    for (const each of expected) {
      const reads = input.tools === "always" || (input.tools === "opening" && each.isOpening === true)
      const requests = 1 + (reads ? steps : 0)
      const shared = tokensOf([systemPrompt(input, reads), ...materials(input)]) + imageTokens(input.images)
      const prompt = shared + TASK_TOKENS + (each.tokens ?? 0) + Math.min(input.budget, (each.replies ?? 0) * reply)
      // Each step sends all the earlier ones again.
      const sent = requests * (prompt + ((requests - 1) * READ_TOKENS) / 2)
      const { input: priceIn = 0, output: priceOut = 0 } = priceOf(each) ?? {}
      sum.requests += each.turns[end] * requests
      sum.dollars += (each.turns[end] * (sent * priceIn + (reply + thought) * priceOut)) / 1e6
    }
    return sum
  }
  const [least, most] = [total(0), total(1)]
  return {
    requests: [least.requests, most.requests],
    dollars: [least.dollars, most.dollars],
    unpriced: [...new Set(expected.filter((each) => !priceOf(each)).map(({ seat }) => seat.models[0].id))],
  }
}
