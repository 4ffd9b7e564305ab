import { decisionsOf, type RunState, type Turn, textOf } from "../../log/fold.ts"
import type { Approval, Ricks } from "./schema.ts"

/* What the turns of a ricks run wrote. */

export function getApproval({ outcome }: Turn<Ricks>): Approval | null {
  return outcome?.ok ? outcome.reading : null
}

/** The plan that a turn wrote: a draft, or a reviewer's revision. */
export function getPlan(state: RunState<Ricks>, key: string | null | undefined): string | null {
  const turn = state.turns.get(key ?? "")
  return (turn && getApproval(turn)?.plan) || textOf(state, key)
}

/** The turns that wrote a version of the plan, in order. */
export function planTurns(state: RunState<Ricks>): Turn<Ricks>[] {
  return [...state.turns.values()].filter(
    (turn) => getApproval(turn)?.plan || (turn.seat === state.input.judge.name && turn.outcome?.ok),
  )
}

export function listObjections(state: RunState<Ricks>): { seat: string; round: number | null; reason: string }[] {
  return [...state.turns.values()].flatMap((turn) => {
    const approval = getApproval(turn)
    return approval?.approved === false ? [{ seat: turn.seat, round: turn.round, reason: approval.reason }] : []
  })
}

/** The last round's objections, in a run that ended split. No reviewer has confirmed that they are met. */
export function openObjections(state: RunState<Ricks>): { seat: string; reason: string }[] {
  const last = state.ending?.outcome === "split" ? decisionsOf(state, "pass").at(-1) : undefined
  return listObjections(state).flatMap(({ seat, round, reason }) => (round === last?.round ? [{ seat, reason }] : []))
}
