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

/** The events that a fork inherits. Decisions after the last kept turn, or after any dropped one, are made again. */
export function eventsKept(state: RunState, turns: readonly Turn[]): LoggedEvent[] {
  const keys = new Set(turns.map(({ key }) => key))
  const isKept = (event: LoggedEvent): boolean =>
    event.type.startsWith("turn.") && "key" in event && keys.has(event.key)
  const firstDropped = state.events.find((event) => event.type === "turn.ended" && !isKept(event))
  const end = state.events.findLast(isKept)?.seq ?? 1
  const isStale = ({ type, seq }: LoggedEvent): boolean => type === "decision.made" && seq > (firstDropped?.seq ?? end)
  return state.events.filter((event) =>
    event.type.startsWith("turn.")
      ? isKept(event)
      : (event.seq <= end && !isStale(event)) || event.type === "run.imported",
  )
}
