import pLimit, { type LimitFunction } from "p-limit"
import type { Failure, Slot } from "../log/events.ts"
import type { Model } from "../log/inputs.ts"
import { addUsage, NO_USAGE } from "../log/usage.ts"
import { withoutTokens } from "../rules/redact.ts"
import { messageOf, Refusal } from "../rules/refusal.ts"
import { withoutThinking } from "../rules/speech.ts"
import type { FileGuard, HostFailure, Response } from "./host.ts"
import type { Journal } from "./journal.ts"
import type { Deadline, Patience } from "./patience.ts"
import { type Limits, Paused, type Request } from "./request.ts"
import type { Sessions } from "./sessions.ts"

export interface Conditions {
  limits: Limits
  guard: FileGuard
  redact(text: string): string
  signal: AbortSignal
}

const UNREADABLE: Failure = { kind: "unreadable", message: "the reply was not in the form that was asked for" }

function failureOf(response: Response, deadline: Deadline, stop: AbortSignal): HostFailure | undefined {
  if (!response.failure) {
    return withoutThinking(response.text)
      ? undefined
      : { kind: "empty", message: "the reply had no text", transient: true }
  }
  if (stop.aborted) return { kind: "cancelled", message: "the run was stopped" }
  return deadline.signal.aborted ? (deadline.signal.reason as Failure) : response.failure
}

/** Sends single requests, within the run's limits, and records each one before it is paid for. */
export class Attempts {
  /** Counted from this start or resume, so that a resume grants a fresh allowance. */
  #spent = NO_USAGE
  readonly #inTurn: LimitFunction

  constructor(
    private readonly journal: Journal,
    private readonly sessions: Sessions,
    private readonly conditions: Conditions,
  ) {
    this.#inTurn = pLimit(conditions.limits.concurrency)
  }

  make(slot: Slot, request: Request, model: Model, patience: Patience): Promise<Response> {
    return this.#inTurn(async () => {
      this.#mayPay()
      const { system, prompt, tools } = request
      this.journal.append({ type: "turn.started", ...slot, model, tools, system, prompt })
      const startedAt = Date.now()
      const response = await this.#ask(request, model, patience.deadline())
      const { text, usage } = response
      const reading = response.failure ? null : (request.read?.(text) ?? null)
      const failure = response.failure ?? (request.mustRead && !reading ? UNREADABLE : undefined)
      this.#spent = addUsage(this.#spent, usage)
      if (failure) {
        const { kind, message } = failure
        this.journal.append({ type: "turn.errored", key: slot.key, failure: { kind, message }, text, usage })
      } else {
        this.journal.append({ type: "turn.ended", ...slot, outcome: { ok: true, model, text, reading }, usage })
        patience.answered(Date.now() - startedAt)
      }
      return { ...response, failure }
    })
  }

  #mayPay(): void {
    const { limits, signal } = this.conditions
    signal.throwIfAborted()
    const tokens = this.#spent.input + this.#spent.output
    if (limits.max_cost !== null && this.#spent.cost >= limits.max_cost) {
      const detail = `It spent $${this.#spent.cost.toFixed(4)}, and limits.max_cost is $${limits.max_cost}.`
      throw new Paused({ reason: "limit", detail })
    }
    if (limits.max_tokens !== null && tokens >= limits.max_tokens) {
      throw new Paused({
        reason: "limit",
        detail: `It used ${tokens} tokens, and limits.max_tokens is ${limits.max_tokens}.`,
      })
    }
  }

  async #ask(request: Request, model: Model, deadline: Deadline): Promise<Response> {
    const { guard, redact, signal } = this.conditions
    const response = await this.sessions
      .ask(`moot ${this.journal.state.id}: ${request.seat.name}, ${request.phase}`, {
        model,
        temperature: request.seat.temperature,
        system: request.system,
        prompt: request.prompt.join(""),
        cache: { key: `moot-${this.journal.state.id}`, sharedChars: request.sharedChars ?? 0 },
        guard: request.tools ? guard : null,
        redact,
        signal: AbortSignal.any([signal, deadline.signal]),
        onBegin: deadline.begun,
      })
      .catch((error: unknown): Response => {
        if (error instanceof Refusal) throw error
        const failure: HostFailure = { kind: "provider_error", message: `OpenCode failed: ${messageOf(error)}` }
        return { text: "", usage: { ...NO_USAGE, priced: false }, failure, gathered: [] }
      })
      .finally(deadline.clear)
    const failure = failureOf(response, deadline, signal)
    return {
      ...response,
      text: redact(response.text),
      failure: failure && { ...failure, message: withoutTokens(redact(failure.message)).slice(0, 500) },
    }
  }
}
