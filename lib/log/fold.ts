import { Refusal } from "../base/refusal.ts"
import type {
  Ending,
  Failure,
  Kinded,
  LoggedEvent,
  Outcome,
  Owner,
  Pause,
  RanCommand,
  ToolCall,
  TurnId,
  Usage,
} from "./events.ts"
import type { CommonInput, Model } from "./input.ts"

/** A run whose events are damaged, or are of a kind that this version does not know. Other runs are not affected. */
export class UnreadableRun extends Refusal {
  constructor(
    readonly id: string,
    readonly detail: string,
  ) {
    super(
      `Run ${id} cannot be read: ${detail}. If a newer opencode-moot wrote it, upgrade the plugin. Otherwise it is damaged, and \`moot forget ${id}\` removes it.`,
    )
  }
}

/** One request to one model. Without `endedAt` it is under way, or its process was killed. */
export interface Attempt {
  model: Model
  startedAt: number
  endedAt?: number
  usage?: Usage
  failure?: Failure
  waitMs?: number | undefined
  images?: number | undefined
  calls?: ToolCall[] | undefined
  /** Copied from the run that this one was forked from, which paid for it. */
  inherited: boolean
}

/** The types of what one protocol logs. */
export interface Payloads {
  input: CommonInput
  reading: Kinded
  decision: Kinded
}

export type OfKind<Union extends Kinded, Kind extends Union["kind"]> = Extract<Union, { kind: Kind }>

export function isKind<Union extends Kinded, Kind extends Union["kind"]>(
  value: Union | null | undefined,
  kind: Kind,
): value is OfKind<Union, Kind> {
  return value?.kind === kind
}

export interface Turn<P extends Payloads = Payloads> extends TurnId {
  attempts: Attempt[]
  outcome?: Outcome<P["reading"]>
}

export interface RunState<P extends Payloads = Payloads> {
  id: string
  input: P["input"]
  events: LoggedEvent[]
  turns: Map<string, Turn<P>>
  decisions: Map<string, P["decision"]>
  createdAt: number
  /** Time spent running, without the pauses and without a parent's. */
  activeMs: number
  /** The process that last took the run up, until it pauses or finishes. */
  owner: Owner | null
  chat: string | null
  parent: string | null
  /** This run, or one that it was forked from, came from another machine. */
  foreign: boolean
  /** It came from another machine, and only replays. A fork of it can go on, on the importer's own models. */
  imported: boolean
  pause: Pause | null
  ending: Ending | null
}

function turnAt(state: RunState, { key, seat, phase, round, batch, repairs }: TurnId): Turn {
  const turn = state.turns.get(key) ?? { key, seat, phase, round, batch, repairs, attempts: [] }
  state.turns.set(key, turn)
  return turn
}

type AttemptEnd = Extract<LoggedEvent, { type: "turn.errored" | "turn.ended" }>

function closeAttempt({ turns }: RunState, { key, at, usage, calls }: AttemptEnd, more: Partial<Attempt> = {}): void {
  if (usage) Object.assign(turns.get(key)?.attempts.at(-1) ?? {}, { endedAt: at, usage, calls, ...more })
}

export function apply(state: RunState, event: LoggedEvent): void {
  const previous = state.events.at(-1)
  if (previous && /^(turn|decision)\.|^run\.(paused|finished)/.test(event.type) && !state.pause && !state.ending) {
    state.activeMs += event.at - previous.at
  }
  state.events.push(event)
  switch (event.type) {
    case "run.started":
    case "run.resumed":
      Object.assign(state, { owner: event.owner, chat: event.chat, pause: null })
      break
    case "run.forked":
      Object.assign(state, { owner: event.owner, chat: event.chat, pause: null, ending: null, imported: false })
      Object.assign(state, { input: event.input, parent: event.from, createdAt: event.at, activeMs: 0 })
      for (const turn of state.turns.values()) for (const attempt of turn.attempts) attempt.inherited = true
      break
    case "run.imported":
      Object.assign(state, { owner: null, chat: null, foreign: true, imported: true })
      break
    case "run.paused":
      state.owner = null
      state.pause = { reason: event.reason, detail: event.detail, summary: event.summary }
      break
    case "run.finished":
      Object.assign(state, { owner: null, ending: { outcome: event.outcome, stop: event.stop, result: event.result } })
      break
    case "turn.started": {
      const { model, at: startedAt, images } = event
      turnAt(state, event).attempts.push({ model, startedAt, images, inherited: false })
      break
    }
    case "turn.errored":
      closeAttempt(state, event, { failure: event.failure, waitMs: event.waitMs })
      break
    case "turn.ended":
      turnAt(state, event).outcome = event.outcome
      closeAttempt(state, event)
      break
    case "decision.made":
      state.decisions.set(event.key, event.decision)
  }
}

export function fold(id: string, events: readonly LoggedEvent[]): RunState {
  const [first] = events
  if (first?.type !== "run.started") throw new UnreadableRun(id, "it does not begin with a run.started event")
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
    imported: false,
    pause: null,
    ending: null,
  }
  for (const event of events) apply(state, event)
  return state
}

export function decisionsOf<P extends Payloads, Kind extends P["decision"]["kind"]>(
  state: RunState<P>,
  kind: Kind,
): OfKind<P["decision"], Kind>[] {
  return [...state.decisions.values()].filter((decision) => isKind<P["decision"], Kind>(decision, kind))
}

/** A turn's answer, or null if it has none. */
export function textOf(state: RunState, key: string | null | undefined): string | null {
  const outcome = state.turns.get(key ?? "")?.outcome
  return outcome?.ok ? outcome.text : null
}

export function roundsOf(state: RunState): number {
  return [...state.turns.values()].reduce((most, turn) => Math.max(most, turn.round ?? 0), 0)
}

/** How many credentials were masked in what the run sent and logged. */
export function maskedIn({ input, events }: RunState): number {
  return events.reduce((sum, event) => sum + (("masked" in event && event.masked) || 0), input.masked ?? 0)
}

/** The model that answered a turn of this run's own. What a fork inherits was counted with its parent. */
export function ownModel(state: RunState, key: string): string | undefined {
  const turn = state.turns.get(key)
  return turn?.outcome?.ok && !turn.attempts.at(-1)?.inherited ? turn.outcome.model.id : undefined
}

export function hasOwnTurn(state: RunState, phase: string): boolean {
  return [...state.turns.values()].some((turn) => turn.phase === phase && ownModel(state, turn.key))
}

export function findRepair<P extends Payloads>(state: RunState<P>, key: string): Turn<P> | undefined {
  return state.turns.values().find(({ repairs }) => repairs === key)
}

/** What a seat really ran in a turn, whatever its reply says. */
export function listCommands({ attempts }: Pick<Turn, "attempts">): RanCommand[] {
  return attempts.flatMap(({ calls = [] }) => calls.flatMap(({ ran }) => ran ?? []))
}
