import type { LoggedEvent } from "../../log/events.ts"
import type { RunState } from "../../log/fold.ts"
import { apply } from "../../log/fold.ts"
import { withoutReasoning } from "../../replies/reasoning.ts"

/** Folds an event into a run. The event keeps a reply as it came, and all else sees the answer without its reasoning. */
export function applyEvent(state: RunState, event: LoggedEvent): void {
  apply(state, event)
  const turn = event.type === "turn.ended" ? state.turns.get(event.key) : undefined
  if (turn?.outcome?.ok) turn.outcome = { ...turn.outcome, text: withoutReasoning(turn.outcome.text) }
}
