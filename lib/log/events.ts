import * as v from "valibot"
import { Count, Input, Model } from "./inputs.ts"
import { Decision, Reading } from "./readings.ts"

/** The log's `user_version`, and the `format` of an exported run. */
export const FORMAT = 1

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
})
export type Failure = v.InferOutput<typeof Failure>

const Answer = v.object({ ok: v.literal(true), model: Model, text: v.string(), reading: v.nullable(Reading) })
const Outcome = v.variant("ok", [Answer, v.object({ ok: v.literal(false), failure: Failure })])
export type Outcome = v.InferOutput<typeof Outcome>

const Ending = v.object({
  outcome: v.picklist(["consensus", "split", "approve", "comment", "request_changes", "answered"]),
  stop: v.string(),
  /** The key of the turn whose text is the result. */
  result: v.nullable(v.string()),
})
export type Ending = v.InferOutput<typeof Ending>

const Pause = v.object({ reason: v.picklist(["stopped", "no_quorum", "limit", "error"]), detail: v.string() })
export type Pause = v.InferOutput<typeof Pause>

const Slot = v.object({ key: v.string(), seat: v.string(), phase: v.string(), round: v.nullable(Count) })
export type Slot = v.InferOutput<typeof Slot>

const claim = { owner: v.nullable(Owner), chat: v.nullable(v.string()) }

/** The credentials that were first masked since the event before. */
const masked = v.optional(Count)

export const Event = v.variant("type", [
  v.object({ type: v.literal("run.started"), input: Input, ...claim }),
  v.object({ type: v.literal("run.resumed"), ...claim }),
  v.object({ type: v.literal("run.forked"), from: RunId, input: Input, ...claim }),
  v.object({ type: v.literal("run.imported") }),
  v.object({ type: v.literal("run.paused"), ...Pause.entries }),
  v.object({ type: v.literal("run.finished"), ...Ending.entries }),
  v.object({
    type: v.literal("turn.started"),
    ...Slot.entries,
    model: Model,
    tools: v.boolean(),
    system: v.string(),
    /** Joined as they are, these parts are the exact prompt. */
    prompt: v.array(v.string()),
  }),
  v.object({
    type: v.literal("turn.errored"),
    key: v.string(),
    failure: Failure,
    text: v.string(),
    usage: Usage,
    masked,
  }),
  v.object({ type: v.literal("turn.ended"), ...Slot.entries, outcome: Outcome, usage: v.nullable(Usage), masked }),
  v.object({ type: v.literal("decision.made"), key: v.string(), decision: Decision }),
])
export type Event = v.InferOutput<typeof Event>

/** An event in its place: `seq` counts from 1 within a run, and `at` is in epoch milliseconds. */
export type Stamped = Event & { seq: number; at: number }
