import { percent } from "../base/text.ts"
import type { Usage } from "../log/events.ts"
import type { Attempt, RunState, Turn } from "../log/fold.ts"
import { everySeat, type Model } from "../log/input.ts"
import { spentOn } from "../log/usage.ts"

export interface Totals extends Usage {
  answers: number
  errors: number
  ms: number
}

export type NamedTotals = Totals & { name: string }

export function attemptsOf(state: RunState): Attempt[] {
  return [...state.turns.values()].flatMap((turn) => turn.attempts)
}

export function listSeatAttempts(state: RunState, seat: string): Attempt[] {
  return [...state.turns.values()].flatMap((turn) => (turn.seat === seat ? turn.attempts : []))
}

export function totalsOf(attempts: readonly Attempt[]): Totals {
  const ended = attempts.filter((attempt) => attempt.endedAt !== undefined)
  return {
    answers: ended.filter((attempt) => !attempt.failure).length,
    errors: ended.filter((attempt) => attempt.failure && attempt.failure.kind !== "cancelled").length,
    ms: ended.reduce((sum, { startedAt, endedAt = startedAt }) => sum + endedAt - startedAt, 0),
    ...spentOn(attempts),
  }
}

export function bySeat(state: RunState): NamedTotals[] {
  const seats = new Set(state.turns.values().map(({ seat }) => seat))
  return [...seats].map((name) => ({ name, ...totalsOf(listSeatAttempts(state, name)) }))
}

export function byModel(state: RunState): NamedTotals[] {
  const models = Map.groupBy(attemptsOf(state), (attempt) => modelName(attempt.model))
  return [...models].map(([name, attempts]) => ({ name, ...totalsOf(attempts) }))
}

/** The seats that were set, and any others that took a turn, such as the judge. */
export function listSeatNames({ input, turns }: RunState): string[] {
  return [...new Set([...input.seats.map(({ name }) => name), ...[...turns.values()].map(({ seat }) => seat)])]
}

/** The model that a seat was given, then its fallbacks. */
export function listSeatModels({ input }: RunState, seat: string): Model[] {
  return everySeat(input).find(({ name }) => name === seat)?.models ?? []
}

/** The models that answered for a seat, or the one that it was given if none did. */
export function describeSeatModels(state: RunState, seat: string): string {
  const answered = [...state.turns.values()].flatMap(({ seat: name, outcome }) =>
    name === seat && outcome?.ok ? [outcome.model] : [],
  )
  const given = listSeatModels(state, seat).slice(0, 1)
  return [...new Set((answered.length ? answered : given).map(modelName))].join(", ")
}

/** "critic (openai/gpt-5)". */
export const seatAndModel = (state: RunState, seat: string): string => `${seat} (${describeSeatModels(state, seat)})`

export function failedTurns(state: RunState): Turn[] {
  return [...state.turns.values()].filter((turn) => turn.outcome?.ok === false)
}

export function cost({ cost, priced }: Pick<Usage, "cost" | "priced">): string {
  const dollars = `$${cost.toFixed(cost < 1 ? 4 : 2)}`
  if (priced) return dollars
  return cost > 0 ? `${dollars} + unknown` : "unknown"
}

export function modelName({ id, variant }: Model): string {
  return variant ? `${id}#${variant}` : id
}

export function totalCost(parts: readonly Pick<Usage, "cost" | "priced">[]): Pick<Usage, "cost" | "priced"> {
  return { cost: parts.reduce((sum, part) => sum + part.cost, 0), priced: parts.every(({ priced }) => priced) }
}

export function rateText([times, of]: readonly [number, number]): string {
  return of ? `${percent(times / of)} (${times} of ${of})` : "no data"
}
