import { withoutReasoning } from "../replies/reasoning.ts"
import { Refusal } from "../rules/refusal.ts"
import type { Ending, Failure, Outcome, Owner, Pause, Slot, Stamped, Usage } from "./events.ts"
import type { Input, Model } from "./inputs.ts"
import { type Decision, isKind, type OfKind } from "./readings.ts"

/** One request to one model. Without `endedAt` it is under way, or its process was killed. */
export interface Attempt {
  model: Model
  startedAt: number
  endedAt?: number
  usage?: Usage
  failure?: Failure
  /** Copied from the run that this one was forked from, which paid for it. */
  inherited: boolean
}

export interface Turn extends Slot {
  attempts: Attempt[]
  /** Its text is the answer alone. The event keeps the reply as it came, with its reasoning. */
  outcome?: Outcome
}

export interface RunState {
  id: string
  input: Input
  events: Stamped[]
  turns: Map<string, Turn>
  decisions: Map<string, Decision>
  createdAt: number
  /** Time spent running, without the pauses and without a parent's. */
  activeMs: number
  /** The process that last took the run up, until it pauses or finishes. */
  owner: Owner | null
  chat: string | null
  parent: string | null
  /** This run, or one that it was forked from, came from another machine. */
  foreign: boolean
  pause: Pause | null
  ending: Ending | null
}

function turnAt(state: RunState, { key, seat, phase, round }: Slot): Turn {
  const turn = state.turns.get(key) ?? { key, seat, phase, round, attempts: [] }
  state.turns.set(key, turn)
  return turn
}

function closeAttempt(turn: Turn | undefined, end: Pick<Attempt, "endedAt" | "usage" | "failure">): void {
  const attempt = turn?.attempts.at(-1)
  if (attempt) Object.assign(attempt, end)
}

export function apply(state: RunState, event: Stamped): void {
  const previous = state.events.at(-1)
  if (previous && /^(turn|decision)\.|^run\.(paused|finished)/.test(event.type) && !state.pause) {
    state.activeMs += event.at - previous.at
  }
  state.events.push(event)
  switch (event.type) {
    case "run.started":
    case "run.resumed":
      Object.assign(state, { owner: event.owner, chat: event.chat, pause: null })
      break
    case "run.forked":
      Object.assign(state, { owner: event.owner, chat: event.chat, pause: null, ending: null })
      Object.assign(state, { input: event.input, parent: event.from, createdAt: event.at, activeMs: 0 })
      for (const turn of state.turns.values()) for (const attempt of turn.attempts) attempt.inherited = true
      break
    case "run.imported":
      Object.assign(state, { owner: null, chat: null, foreign: true })
      break
    case "run.paused":
      Object.assign(state, { owner: null, pause: { reason: event.reason, detail: event.detail } })
      break
    case "run.finished":
      Object.assign(state, { owner: null, ending: { outcome: event.outcome, stop: event.stop, result: event.result } })
      break
    case "turn.started":
      turnAt(state, event).attempts.push({ model: event.model, startedAt: event.at, inherited: false })
      break
    case "turn.errored":
      closeAttempt(state.turns.get(event.key), { endedAt: event.at, usage: event.usage, failure: event.failure })
      break
    case "turn.ended": {
      const turn = turnAt(state, event)
      turn.outcome = event.outcome.ok ? { ...event.outcome, text: withoutReasoning(event.outcome.text) } : event.outcome
      if (event.usage) closeAttempt(turn, { endedAt: event.at, usage: event.usage })
      break
    }
    case "decision.made":
      state.decisions.set(event.key, event.decision)
  }
}

export function fold(id: string, events: readonly Stamped[]): RunState {
  const [first] = events
  if (first?.type !== "run.started") throw new Refusal(`Run ${id} does not begin with a run.started event.`)
  const state: RunState = {
    id,
    input: first.input,
    events: [],
    turns: new Map(),
    decisions: new Map(),
    createdAt: first.at,
    activeMs: 0,
    owner: null,
    chat: null,
    parent: null,
    foreign: false,
    pause: null,
    ending: null,
  }
  for (const event of events) apply(state, event)
  return state
}

export function decisionsOf<Kind extends Decision["kind"]>(state: RunState, kind: Kind): OfKind<Decision, Kind>[] {
  return [...state.decisions.values()].filter((decision) => isKind(decision, kind))
}

/** What a turn contributes: its answer, or the plan in it where it is a revision. */
export function textOf(state: RunState, key: string | null | undefined): string | null {
  const outcome = state.turns.get(key ?? "")?.outcome
  if (!outcome?.ok) return null
  return (isKind(outcome.reading, "approval") && outcome.reading.plan) || outcome.text
}

/** How many credentials were masked in what the run sent and logged. */
export function maskedIn({ input, events }: RunState): number {
  return events.reduce((sum, event) => sum + (("masked" in event && event.masked) || 0), input.masked ?? 0)
}

/** An imported run only replays. A fork of it can go on, on the importer's own models. */
export function isImported(state: RunState): boolean {
  return state.events.at(-1)?.type === "run.imported"
}
