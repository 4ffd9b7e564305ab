import type { Settings } from "../../config/schema.ts"
import type { Kinded, Outcome, Pause, RanCommand } from "../../log/events.ts"
import type { Payloads } from "../../log/fold.ts"
import type { Image, Seat } from "../../log/input.ts"
import type { SeatTool } from "../../tools/tool.ts"
import type { Workspace } from "../../workspace/workspace.ts"

/** For a seat that changes files, over as many turns as that takes. */
export interface Work {
  /** Brings a new workspace to where the last turn left off. */
  restore(workspace: Workspace): Promise<void>
  /** Gives the turn's reading. `gathered` are its tool calls, each with its result. */
  save(workspace: Workspace, progress: { isFinished: boolean; gathered: readonly string[] }): Promise<Kinded>
}

/** What a protocol asks of one seat. */
export interface TurnRequest {
  seat: Seat
  /** Ends the turn's key, where one seat has several turns in a batch. Otherwise the seat's name does. */
  id?: string
  repairs?: string
  phase: string
  round: number | null
  system: string
  /** Parts that recur, such as files and arguments, stand alone so that the log stores them once. Stable ones go first. */
  prompt: string[]
  /** How many characters of attached material open every prompt of the run alike. */
  sharedChars?: number
  tools: readonly SeatTool[]
  /** What its workspace holds in place of the work tree. */
  tree?: string | undefined
  images?: readonly Image[] | undefined
  /** Code looks up the lines that its reply cites. */
  checksCitations?: boolean
  /** Near a spending limit the run pauses, where another seat would be told to answer with what it has read. */
  readsInFull?: boolean
  read?: (reply: string) => Kinded | null
  /** A reply that cannot be read is then a failure, not an answer. */
  mustRead?: boolean
  /** Once it has used a tool, whatever cuts the turn short ends it as unfinished, so that its paid work is kept. */
  work?: Work
}

export type TurnResult<P extends Payloads = Payloads> = Outcome<P["reading"]> & {
  key: string
  seat: Seat
  commands: RanCommand[]
}
export type Answer<P extends Payloads = Payloads> = Extract<TurnResult<P>, { ok: true }>

export const STOPPED: Pause = { reason: "stopped", detail: "The user stopped it." }

/** Unwinds a protocol that cannot go on for now. */
export class Paused extends Error {
  constructor(readonly pause: Pause) {
    super(pause.detail)
  }

  /** OpenCode 2 can load a module anew while an older copy is in use, and each copy has its own class. */
  static override [Symbol.hasInstance](error: unknown): error is Paused {
    return error instanceof Error && "pause" in error
  }
}

export type Limits = Settings["limits"]
