import pLimit, { type LimitFunction } from "p-limit"
import { LIMITS } from "../base/limits.ts"
import { messageOf, Refusal } from "../base/refusal.ts"
import { tokensOf } from "../base/tokens.ts"
import type { Failure, TurnId, Usage } from "../log/events.ts"
import type { Model } from "../log/input.ts"
import { addUsage, NO_USAGE } from "../log/usage.ts"
import { withoutReasoning } from "../replies/reasoning.ts"
import type { Mask } from "../workspace/mask/mask.ts"
import type { Reader } from "../workspace/reader.ts"
import type { Allowance, Meter } from "./allowance.ts"
import type { HostFailure, HostResponse, ModelInfo } from "./host.ts"
import { TOO_LONG } from "./host.ts"
import type { Journal } from "./journal.ts"
import { type Limits, Paused, type TurnRequest } from "./request.ts"
import type { Sessions } from "./sessions.ts"
import type { BatchTimeouts, Deadline } from "./timeouts.ts"

export interface AttemptOptions {
  limits: Limits
  allowance: Allowance
  models: readonly ModelInfo[]
  reader: Reader
  mask: Mask
  signal: AbortSignal
}

export interface AttemptResult {
  failure: HostFailure | undefined
  /** What the seat's tools returned, for a seat that has to stop reading. */
  gathered: string[]
  /** The input tokens that the limits leave for its answer. */
  affordableInput: number
}

const UNREADABLE: Failure = { kind: "unreadable", message: "the reply was not in the form that was asked for" }
const NEAR_LIMIT: Failure = { kind: "step_limit", message: "it was stopped near the spending limit" }
const UNKNOWN_MODEL = { price: null, output: 32_000 }
/** The definitions of the read tools. */
const TOOL_TOKENS = 400

function failureOf(response: HostResponse, deadline: Deadline, stop: AbortSignal): HostFailure | undefined {
  if (response.text.length > LIMITS.replyChars) return TOO_LONG
  if (!response.failure) {
    return withoutReasoning(response.text)
      ? undefined
      : { kind: "empty", message: "the reply had no text", transient: true }
  }
  if (stop.aborted) return { kind: "cancelled", message: "the run was stopped" }
  return deadline.signal.aborted ? (deadline.signal.reason as Failure) : response.failure
}

/** Makes single attempts, within the run's limits, and records each one before it is paid for. */
export class Attempts {
  readonly #inTurn: LimitFunction
  /** The credentials that the log has counted so far. */
  #masked: number

  constructor(
    private readonly journal: Journal,
    private readonly sessions: Sessions,
    private readonly options: AttemptOptions,
  ) {
    this.#inTurn = pLimit(options.limits.concurrency)
    this.#masked = options.mask.count
  }

  make(slot: TurnId, given: TurnRequest, model: Model, timeouts: BatchTimeouts): Promise<AttemptResult> {
    const { allowance, limits, models, mask, signal } = this.options
    return this.#inTurn(async () => {
      const request = {
        ...given,
        system: mask.apply(given.system),
        prompt: given.prompt.map((part) => mask.apply(part)),
      }
      const { system, prompt, tools } = request
      const info = models.find(({ id }) => id === model.id) ?? UNKNOWN_MODEL
      using meter = allowance.open(info, limits, tokensOf([system, ...prompt]) + (tools ? TOOL_TOKENS : 0))
      await meter.admit(signal)
      this.journal.append({ type: "turn.started", ...slot, model, tools, system, prompt })
      const startedAt = Date.now()
      const gathered: string[] = []
      const {
        text,
        requests,
        failure: refused,
      } = await this.#ask(slot, request, model, meter, gathered, timeouts.deadline())
      meter.report(requests)

      const reading = refused ? null : (request.read?.(withoutReasoning(text)) ?? null)
      const failure = refused ?? (request.mustRead && !reading ? UNREADABLE : undefined)
      const account = { usage: this.#usageOf(requests), masked: mask.count - this.#masked }
      this.#masked = mask.count
      if (failure) {
        const { kind, message } = failure
        this.journal.append({ type: "turn.errored", key: slot.key, failure: { kind, message }, text, ...account })
      } else {
        this.journal.append({ type: "turn.ended", ...slot, outcome: { ok: true, model, text, reading }, ...account })
        timeouts.answered(Date.now() - startedAt)
      }
      // The model is not at fault for a reply that the limit cut short.
      const wasCapped = failure?.kind === "truncated" && meter.reachedCap
      if (wasCapped || (failure?.kind === "step_limit" && !tools)) throw meter.pause()
      return { failure, gathered, affordableInput: meter.affordableInput() }
    })
  }

  /** A request without a count is estimated for the limits, but the log takes no guess. */
  #usageOf(requests: readonly Usage[]): Usage {
    return requests.map((usage) => (usage.input > 0 ? usage : { ...usage, output: 0 })).reduce(addUsage, NO_USAGE)
  }

  async #ask(
    slot: TurnId,
    request: TurnRequest,
    model: Model,
    meter: Meter,
    gathered: string[],
    deadline: Deadline,
  ): Promise<HostResponse> {
    const { reader, mask, signal: stop } = this.options
    const signal = AbortSignal.any([stop, deadline.signal])
    let reported = 0
    const response = await this.sessions
      .ask({
        turn: { ...slot, run: this.journal.state.id },
        model,
        temperature: request.seat.temperature,
        system: request.system,
        prompt: request.prompt.join(""),
        cache: { key: `moot-${this.journal.state.id}`, sharedChars: request.sharedChars ?? 0 },
        reader: request.tools
          ? {
              async call(tool, input) {
                const result = await reader.call(tool, input, signal)
                gathered.push(`${tool} ${JSON.stringify(input)}\n${result}`)
                return result
              },
            }
          : null,
        signal,
        maxOutput: () => meter.maxOutput,
        async beforeFurtherRequest(requests) {
          meter.report(requests, tokensOf(gathered.slice(reported)))
          const hasRead = gathered.length > reported
          reported = gathered.length
          if (hasRead && !meter.mayReadOn()) return NEAR_LIMIT
          return meter.admit(signal).then(
            () => undefined,
            (error: unknown): Failure =>
              error instanceof Paused && !signal.aborted ? NEAR_LIMIT : { kind: "cancelled", message: "cancelled" },
          )
        },
        onBegin: deadline.begun,
      })
      .catch((error: unknown): HostResponse => {
        if (error instanceof Refusal) throw error
        const failure: HostFailure = { kind: "provider_error", message: `OpenCode failed: ${messageOf(error)}` }
        return { text: "", requests: [{ ...NO_USAGE, priced: false }], failure }
      })
      .finally(deadline.clear)
    const failure = failureOf(response, deadline, stop)
    if (failure === TOO_LONG) return { ...response, text: "", failure }
    return {
      ...response,
      text: mask.apply(response.text),
      failure: failure && { ...failure, message: mask.applyToError(failure.message).slice(0, 500) },
    }
  }
}
