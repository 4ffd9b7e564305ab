import type { TurnId } from "../log/events.ts"
import { type Payloads, type RunState, textOf } from "../log/fold.ts"
import type { Block } from "./blocks.ts"

/** One seat's answer in one round, for the chart of votes. */
export interface Mark {
  /** The key of the turn. */
  turn: string
  seat: string
  round: number
  text: string
  /** Marks of one colour agree. Null is no answer. */
  colour: number | null
}

/** What a decision record says of a run, besides its verdict. */
export interface DecisionRecord {
  options: { name: string; reasons: Block[] }[]
  outcome: string
  dissent: Block[]
}

/** What the reader of a finished run needs first. Each text but the conclusion is a sentence or two. */
export interface Lead {
  title: string
  /** A model's markdown. */
  conclusion?: string | null
  /** What code has to say after it, or in its place. */
  blocks?: Block[]
  firmness: string[]
  /** One entry for each seat. */
  dissent?: string[]
  changes?: string[]
  next: string[]
}

/** What is particular to one protocol in everything that shows a run. Only the first two have no default. */
export interface RunView<P extends Payloads = Payloads> {
  /** The name that users know the run by, such as "debate". */
  kind(input: P["input"]): string
  /** The result, after its lead. `brief` is for the chat in which the run was started. */
  blocks(state: RunState<P>, brief: boolean): Block[]
  /** What it is about, where its topic may not say. */
  subject?(state: RunState<P>): string
  /** The first screen of a finished run. */
  lead?(state: RunState<P>): Lead
  /** A finished run's conclusion. By default, the answer of the turn that its ending names. */
  verdict?(state: RunState<P>): string | null
  /** Departures from what the user chose that the start of the run could not know. */
  notices?(state: RunState<P>): string[]
  /** Added to the fields of `--json`. */
  json?(state: RunState<P>): object
  /** Added to the exports, between the result and the timeline. */
  details?(state: RunState<P>): Block[]
  /** What the seats saw besides the materials, such as "3 changed files". */
  saw?(input: P["input"]): string[]
  roundLimit?(input: P["input"]): number
  /** A few words, for the timeline and the live panels. */
  describeTurn?(turn: TurnId, state: RunState<P>): string
  describeReading?(reading: P["reading"]): string
  describeDecision?(decision: P["decision"]): string | null
  /** The count so far, for the live panels. */
  tally?(state: RunState<P>): string
  votes?(state: RunState<P>): { marks: Mark[]; legend: { mark: string; colour: number | null; text: string }[] }
  record?(state: RunState<P>): DecisionRecord | null
}

/** What a feature has to say of a run, whichever feature made it. */
export interface Annotation {
  /** For the end of its result. */
  lines: string[]
  /** Added to the fields of `--json`. */
  json: object
  /** For its kind in a list, such as " of 1a2b3c4d". */
  suffix: string
}

export type ViewedRun<P extends Payloads = Payloads> = RunState<P> & { protocol: RunView; annotations: Annotation[] }

export function kindOf({ protocol, input }: ViewedRun): string {
  return protocol.kind(input)
}

export function verdictOf(state: ViewedRun): string | null {
  if (!state.ending) return null
  return state.protocol.verdict ? state.protocol.verdict(state) : textOf(state, state.ending.result)
}
