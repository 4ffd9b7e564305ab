import type { LoggedEvent } from "../../log/events.ts"
import type { RunState, Turn } from "../../log/fold.ts"

export interface ForkRequest {
  /** The first round, or the key of the first turn, that is asked anew. */
  at?: string | undefined
  rounds?: number | undefined
  note?: string | undefined
}

/** The recorded turns that depend on none of those that `isNew` picks. */
export function turnsKept(state: RunState, isNew: (turn: Turn) => boolean): Turn[] {
  const turns = [...state.turns.values()]
  const first = turns.find((turn) => isNew(turn) || !turn.outcome)
  const cut = first ? turns.findLastIndex((turn) => turn.batch === first.batch) + 1 : turns.length
  const isReusable = (turn: Turn): boolean => turn.outcome !== undefined && !isNew(turn)
  const kept = new Set(turns.slice(0, cut).flatMap((turn) => (isReusable(turn) ? turn.key : [])))
  // A repair depends on nothing but the turn that it mends.
  return turns.filter((turn) => kept.has(turn.key) || (isReusable(turn) && kept.has(turn.repairs ?? "")))
}

/** The events that a fork inherits. Decisions after the last kept turn are left to be made again, on the new terms. */
export function eventsKept(state: RunState, turns: readonly Turn[]): LoggedEvent[] {
  const keys = new Set(turns.map(({ key }) => key))
  const isKept = (event: LoggedEvent): boolean =>
    event.type.startsWith("turn.") && "key" in event && keys.has(event.key)
  const end = state.events.findLast(isKept)?.seq ?? 1
  return state.events.filter((event) =>
    event.type.startsWith("turn.") ? isKept(event) : event.seq <= end || event.type === "run.imported",
  )
}
