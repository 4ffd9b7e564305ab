import type * as v from "valibot"
import type { Settings } from "../../config/schema.ts"
import type { Ending } from "../../log/events.ts"
import type { Payloads, RunState } from "../../log/fold.ts"
import type { Log } from "../../log/log.ts"
import type { Block } from "../../render/blocks.ts"
import type { Annotation, RunView, ViewedRun } from "../../render/view.ts"
import type { CopyKind } from "../../workspace/sandbox/sandbox.ts"
import type { FileContent } from "../../workspace/sources/edited-files.ts"
import type { Workspaces } from "../../workspace/workspaces.ts"
import type { Forecaster } from "../budget/forecast.ts"
import type { Recap } from "../prompts/evidence.ts"
import type { ForkRequest } from "./fork.ts"
import type { Run } from "./run.ts"

/** What a protocol logs. The log stores it as it is, and these schemas decode it. */
export interface Schemas<P extends Payloads> {
  /** Stored in each run's input, so it never changes. */
  name: string
  input: v.GenericSchema<unknown, P["input"]>
  reading: v.GenericSchema<unknown, P["reading"]>
  decision: v.GenericSchema<unknown, P["decision"]>
  /** Called once a run is read, to add the decisions that an older version kept in another form. */
  upcast?(state: RunState<P>): void
}

export interface PayloadsOf<Own extends Schemas<Payloads>> {
  input: v.InferOutput<Own["input"]>
  reading: v.InferOutput<Own["reading"]>
  decision: v.InferOutput<Own["decision"]>
}

/**
 * Notes that something did or did not happen to a model. Undefined is a turn that another run paid for.
 * A case that an earlier run has counted adds only to how often it happened.
 */
export type CountRate = (model: string | undefined, rate: string, happened: boolean, isNewCase?: boolean) => void

/** What a protocol adds to `stats`. */
export interface ProtocolStats<P extends Payloads> {
  /** Each rate's key in JSON, and its column's title. */
  rates: Record<string, string>
  /** Counts one run's rates. What it returns is kept for `summary`. */
  count(state: RunState<P>, count: CountRate): unknown
  summary?(kept: unknown[]): { blocks: Block[]; json: object }
}

export interface Patched {
  /** Each from the project's root. Null deletes it. */
  files: [place: string, content: FileContent | null][]
  /** What the user is told once they are written. */
  blocks: Block[]
}

/** What a protocol may look up among the project's runs. */
export interface OtherRuns {
  root: string
  /** One protocol's runs, newest first. */
  of<Own extends Schemas<Payloads>>(schemas: Own): IteratorObject<RunState<PayloadsOf<Own>>>
}

/** All that differs from one kind of run to another. */
export interface Protocol<P extends Payloads = Payloads> extends Schemas<P>, RunView<P>, Forecaster<P["input"]> {
  /** Raise it when turn keys change meaning. A run of another flow still reads, but cannot go on. */
  flow: number
  /** The feature whose settings, and whose switch, apply to it. */
  settings?: string
  /** A plain function over keyed turns and steps, with no clock, randomness or I/O outside a step. Resuming calls it again. */
  run(run: Run<P>, input: P["input"], workspaces: Workspaces): Promise<Ending>
  /** Where its turns are not run as the common settings say. */
  overrides?(settings: Settings): { turnTimeoutMs?: number | null; keepSessions?: boolean } & CopyKind
  /** The user did not ask for it, so it opens no pane, and is never what they mean by the latest run. */
  isQuiet?(input: P["input"]): boolean
  /** What a run that builds on it must see besides the run's materials, its replies and its verdict. */
  recap?(state: RunState<P>): Recap[]
  /** The last change to the input of a new run or a fork, such as giving it a folder. */
  prepare?(input: P["input"], root: string, settings: Settings): P["input"]
  /** Throws if the run must not be forked. */
  checkFork?(state: RunState<P>, runs: OtherRuns): void
  /** The input of a fork that keeps `kept` rounds. Without this, a fork can only start over to take in a note. */
  withRounds?(input: P["input"], request: ForkRequest, kept: number): P["input"]
  /** Writes the files of a run that has finished or paused, and returns what the user should know about that. */
  writeFiles?(state: ViewedRun<P>, runs: OtherRuns): string[]
  /** Formats for `export` besides the common ones. */
  exports?: Record<string, { render(state: RunState<P>): string }>
  /** For `apply`: the files as they would be with one of its patches. It throws if that cannot be applied. */
  patchFiles?(state: RunState<P>, choice: string | undefined, root: string): Promise<Patched>
  /** `apply` needs no number for it. */
  hasWinningPatch?: boolean
  /** The file, from the project's root, of the plan that a finished run has settled on. */
  findPlanFile?(state: RunState<P>): string | undefined
  /** For a finished run. The default is 0. */
  exitCode?(state: RunState<P>): number
  stats?: ProtocolStats<P>
  /** Asked of every run. `log` is given for a result or an export, which may take the time to look up other runs. */
  annotate?(run: RunState, log?: Log): Annotation
}

export type LoadedRun<P extends Payloads = Payloads> = ViewedRun<P> & { protocol: Protocol }

/** The store has decoded a run with the schemas of the protocol that it names. */
export function isRunOf<Own extends Schemas<Payloads>>(
  { name }: Own,
  run: LoadedRun,
): run is LoadedRun<PayloadsOf<Own>> {
  return run.protocol.name === name
}
