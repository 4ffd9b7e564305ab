import { sleep } from "../../base/clock.ts"
import { clip, roomBeside, tokensOf } from "../../base/tokens.ts"
import type { Failure, TurnId } from "../../log/events.ts"
import type { Model } from "../../log/input.ts"
import { isHostTool } from "../../tools/tool.ts"
import { withoutTools } from "../prompts/prompt.ts"
import type { AttemptResult, Attempts, WaitAfter } from "./attempts.ts"
import { type HostFailure, toLoggedFailure } from "./host.ts"
import { Paused, STOPPED, type TurnRequest } from "./request.ts"
import type { BatchTimeouts } from "./timeouts.ts"

/** The waits before the first and the second retry. There is no third. */
const BACKOFF_MS = [1000, 3000]
const LONGEST_WAIT_MS = 8000
/** In all, for a rate limit on a seat that has no fallback left. */
const RATE_LIMIT_PATIENCE_MS = 61_000

const isLasting = ({ kind }: Failure): boolean => kind === "auth" || kind === "timeout"

function withGathered(request: TurnRequest, { gathered, affordableInput }: AttemptResult): TurnRequest {
  const asked = [request.system, ...request.prompt]
  const room = Math.min(roomBeside(request.seat.window, asked), affordableInput - tokensOf(asked))
  const read = clip(gathered.join("\n\n"), room).replaceAll("</read>", "<\\/read>")
  const closing = "\n</read>\nYou may read no more. Answer now with what you have.\n"
  // The task, with the form of its answer, stays last.
  return { ...request, tools: [], prompt: request.prompt.toSpliced(-1, 0, "\n<read>\n", read, closing) }
}

/** The one failure policy: retry what can pass, then fall back, and do not wait twice for the same fault. */
export class FailurePolicy {
  /** Each seat's models that have used up their retries. The map lasts until the run pauses. */
  readonly #failing = new Map<string, HostFailure>()

  constructor(
    private readonly attempts: Attempts,
    private readonly signal: AbortSignal,
  ) {}

  /** Resolves to nothing once an answer is in the log, or else to the last model's failure. */
  async answer(slot: TurnId, request: TurnRequest, timeouts: BatchTimeouts): Promise<Failure | undefined> {
    let failure: HostFailure | undefined
    for (const model of request.seat.models) {
      failure = await this.#tryModel(slot, request, model, timeouts)
      if (!failure) return undefined
    }
    return failure && toLoggedFailure(failure)
  }

  async #tryModel(
    slot: TurnId,
    first: TurnRequest,
    model: Model,
    timeouts: BatchTimeouts,
  ): Promise<HostFailure | undefined> {
    const name = `${slot.seat}/${model.id}`
    const earlier = this.#failing.get(name)
    if (earlier && isLasting(earlier)) return earlier

    const waits = earlier ? [] : [...BACKOFF_MS]
    const isLast = model === first.seat.models.at(-1)
    let patience = RATE_LIMIT_PATIENCE_MS
    const waitAfter: WaitAfter = ({ kind, transient, retryAfterMs = 0 }) => {
      const wait = Math.max((transient ? waits.shift() : undefined) ?? Number.POSITIVE_INFINITY, retryAfterMs)
      const longest = kind === "rate_limit" && isLast ? patience : LONGEST_WAIT_MS
      patience -= wait
      // A fallback need not sit out a wait that the provider has named.
      return wait > longest || (kind === "rate_limit" && !isLast && retryAfterMs > 0) ? undefined : Math.round(wait)
    }
    let wasCapRefused = false
    for (let request = first; ;) {
      const attempt = await this.attempts.make({ slot, request, model, timeouts, waitAfter })
      const { failure } = attempt
      if (!failure) {
        this.#failing.delete(name)
        return undefined
      }
      this.signal.throwIfAborted()
      // The user has interrupted the seat's own session, and would not want a fallback to start spending.
      if (failure.kind === "cancelled") throw new Paused(STOPPED)
      if (failure.kind === "step_limit" && request.tools.length) {
        request = withGathered(request, attempt)
        continue
      }
      if (failure.refuses === "tools" && request.tools.some((tool) => !isHostTool(tool))) {
        request = withoutTools(request)
        continue
      }
      if (failure.refuses === "temperature" && request.seat.temperature !== null) {
        request = { ...request, seat: { ...request.seat, temperature: null } }
        continue
      }
      if (failure.refuses === "cap" && !wasCapRefused) {
        wasCapRefused = true
        continue
      }
      if (attempt.waitMs === undefined) {
        // A reply that was too long or unreadable says nothing about the model's next one.
        if (failure.transient || isLasting(failure)) this.#failing.set(name, failure)
        return failure
      }
      await sleep(attempt.waitMs, this.signal)
    }
  }
}
