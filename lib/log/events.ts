import * as v from "valibot"
import { type CommonInput, Count, inputFields, Model } from "./input.ts"
import { upcast } from "./upcast.ts"

/* The envelopes that the log stores. A protocol's own input, readings and decisions pass through, for it to decode. */

export interface Kinded {
  kind: string
}

const Input: v.GenericSchema<unknown, CommonInput> = v.looseObject(inputFields)
const Payload: v.GenericSchema<unknown, Kinded> = v.looseObject({ kind: v.string() })

export const RunId = v.pipe(v.string(), v.regex(/^[0-9a-z]{4,32}$/, "expected a run id"))

export const Owner = v.object({ host: v.string(), pid: Count, started: v.string() })
export type Owner = v.InferOutput<typeof Owner>

const Usage = v.object({
  input: Count,
  cached: Count,
  output: Count,
  /** US dollars, as far as known. */
  cost: v.pipe(v.number(), v.finite(), v.minValue(0)),
  /** False where the model has no price or the provider sent no count, so that `cost` is only a floor. */
  priced: v.boolean(),
})
export type Usage = v.InferOutput<typeof Usage>

const Failure = v.object({
  kind: v.picklist([
    "auth",
    "rate_limit",
    "provider_error",
    "timeout",
    "empty",
    "truncated",
    "filtered",
    "overflow",
    "cancelled",
    "step_limit",
    "unreadable",
  ]),
  message: v.string(),
  /** No resume can mend it, and the message says what to do. */
  needsOtherModel: v.optional(v.boolean()),
})
export type Failure = v.InferOutput<typeof Failure>

/** A `file:line` in a reply, as code found it: with the numbered lines there, or with the reason why there are none. */
const Citation = v.object({ place: v.string(), lines: v.string(), fault: v.nullable(v.string()) })
export type Citation = v.InferOutput<typeof Citation>

/** How a command ended: with its exit code, or at a limit. */
export const Exit = v.union([
  v.number(),
  v.picklist(["timeout", "output_limit", "memory_limit", "disk_limit", "process_limit"]),
])
export type Exit = v.InferOutput<typeof Exit>

/** A command that ran in the sandbox, with its output as the seat got it. */
const RanCommand = v.object({ command: v.string(), exit: Exit, output: v.string() })
export type RanCommand = v.InferOutput<typeof RanCommand>

/** `file` is one that the call read, and `url` a page that it fetched. */
const ToolCall = v.object({
  tool: v.string(),
  input: v.string(),
  bytes: Count,
  file: v.optional(v.string()),
  url: v.optional(v.string()),
  ran: v.optional(RanCommand),
})
export type ToolCall = v.InferOutput<typeof ToolCall>

const Answer = v.object({
  ok: v.literal(true),
  model: Model,
  text: v.string(),
  reading: v.nullable(Payload),
  citations: v.optional(v.array(Citation)),
  /** What the seat changed in its workspace, as a unified diff. */
  patch: v.optional(v.string()),
})
const NoAnswer = v.object({ ok: v.literal(false), failure: Failure })
const Outcome = v.variant("ok", [Answer, NoAnswer])
export type Outcome<Reading = Kinded> =
  (Omit<v.InferOutput<typeof Answer>, "reading"> & { reading: Reading | null }) | v.InferOutput<typeof NoAnswer>

const Ending = v.object({
  /** Each protocol has its own, such as "consensus" or "approve". */
  outcome: v.string(),
  stop: v.string(),
  /** The key of the turn whose text is the result. */
  result: v.nullable(v.string()),
})
export type Ending = v.InferOutput<typeof Ending>

const Pause = v.object({
  reason: v.picklist(["stopped", "no_quorum", "limit", "error"]),
  detail: v.string(),
  /** The detail without the failures that it lists, for a view that shows those itself. */
  summary: v.optional(v.string()),
})
export type Pause = v.InferOutput<typeof Pause>

const TurnId = v.object({
  key: v.string(),
  seat: v.string(),
  phase: v.string(),
  round: v.nullable(Count),
  /** The turns that were asked together, and saw nothing of each other. */
  batch: v.string(),
  /** The key of the turn whose reply this one puts in form. */
  repairs: v.optional(v.string()),
})
export type TurnId = v.InferOutput<typeof TurnId>

const claim = { owner: v.nullable(Owner), chat: v.nullable(v.string()) }

/** The credentials that were first masked since the event before. */
const masked = v.optional(Count)
const calls = v.optional(v.array(ToolCall))

const CurrentEvent = v.variant("type", [
  v.object({ type: v.literal("run.started"), input: Input, ...claim }),
  v.object({ type: v.literal("run.resumed"), ...claim }),
  v.object({ type: v.literal("run.forked"), from: RunId, input: Input, ...claim }),
  v.object({ type: v.literal("run.imported") }),
  v.object({ type: v.literal("run.paused"), ...Pause.entries }),
  v.object({ type: v.literal("run.finished"), ...Ending.entries }),
  v.object({
    type: v.literal("turn.started"),
    ...TurnId.entries,
    model: Model,
    tools: v.boolean(),
    /** How many of the run's images went along, in a turn that has any. */
    images: v.optional(Count),
    system: v.string(),
    /** Joined as they are, these parts are the exact prompt. */
    prompt: v.array(v.string()),
  }),
  v.object({
    type: v.literal("turn.errored"),
    key: v.string(),
    failure: Failure,
    text: v.string(),
    /** How long the seat waits before it tries again. */
    waitMs: v.optional(Count),
    usage: Usage,
    masked,
    calls,
  }),
  v.object({
    type: v.literal("turn.ended"),
    ...TurnId.entries,
    outcome: Outcome,
    usage: v.nullable(Usage),
    masked,
    calls,
  }),
  v.object({ type: v.literal("decision.made"), key: v.string(), decision: Payload }),
])
export type RunEvent = v.InferOutput<typeof CurrentEvent>

export const RunEvent = v.pipe(v.looseObject({}), v.transform(upcast), CurrentEvent)

/** An event in its place: `seq` counts from 1 within a run, and `at` is in epoch milliseconds. */
export type LoggedEvent = RunEvent & { seq: number; at: number }

const LAST_DATE = 8.64e15
export const Timestamp = v.pipe(Count, v.maxValue(LAST_DATE))
