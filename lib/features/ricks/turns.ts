import type { RunState, Turn } from "../../log/fold.ts"
import { decisionsOf, textOf } from "../../log/fold.ts"
import type { Approval, Ricks } from "./schema.ts"

/* What the turns of a ricks run wrote. */

export function approvalOf({ outcome }: Turn<Ricks>): Approval | null {
  return outcome?.ok ? outcome.reading : null
}

/** The plan that a turn wrote: a draft, or a reviewer's revision. */
export function planOf(state: RunState<Ricks>, key: string | null | undefined): string | null {
  const turn = state.turns.get(key ?? "")
  return (turn && approvalOf(turn)?.plan) || textOf(state, key)
}

/** The turns that wrote a version of the plan, in order. */
export function planTurns(state: RunState<Ricks>): Turn<Ricks>[] {
  return [...state.turns.values()].filter(
    (turn) => approvalOf(turn)?.plan || (turn.seat === state.input.judge.name && turn.outcome?.ok),
  )
}

/** The last round's objections. No reviewer has confirmed that they are met. */
export function openObjections(state: RunState<Ricks>): { seat: string; reason: string }[] {
  const last = decisionsOf(state, "pass").at(-1)
  if (state.ending?.outcome !== "split" || !last) return []
  return [...state.turns.values()].flatMap((turn) => {
    const approval = approvalOf(turn)
    return turn.round === last.round && approval?.approved === false
      ? [{ seat: turn.seat, reason: approval.reason }]
      : []
  })
}
