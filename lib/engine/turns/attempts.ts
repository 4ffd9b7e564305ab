import pLimit, { type LimitFunction } from "p-limit"
import { LIMITS, TOO_LONG } from "../../base/limits.ts"
import { messageOf, Refusal } from "../../base/refusal.ts"
import { imageTokens, tokensOf } from "../../base/tokens.ts"
import type { Citation, Failure, Kinded, TurnId, Usage } from "../../log/events.ts"
import type { Model } from "../../log/input.ts"
import { addUsage, NO_USAGE } from "../../log/usage.ts"
import { withoutReasoning } from "../../replies/reasoning.ts"
import type { Mask } from "../../workspace/mask/mask.ts"
import type { Workspaces } from "../../workspace/workspaces.ts"
import type { Allowance, Meter } from "../budget/allowance.ts"
import type { CachePlan } from "../budget/cache-plan.ts"
import { checkCitations } from "../prompts/evidence.ts"
import { withoutTools } from "../prompts/prompt.ts"
import type { Journal } from "../run/journal.ts"
import { type HostFailure, type HostResponse, type ModelInfo, toLoggedFailure } from "./host.ts"
import { inProviderTurn } from "./provider-queue.ts"
import { type Limits, Paused, STOPPED, type TurnRequest } from "./request.ts"
import type { Sessions } from "./sessions.ts"
import type { BatchTimeouts, Deadline } from "./timeouts.ts"
import { ToolCalls } from "./tool-calls.ts"

export interface AttemptOptions {
  limits: Limits
  allowance: Allowance
  models: readonly ModelInfo[]
  workspaces: Workspaces
  caches: CachePlan
  signal: AbortSignal
}

export interface AttemptResult {
  failure: HostFailure | undefined
  /** What the seat's tools returned, for a seat that has to stop reading. */
  gathered: string[]
  /** The input tokens that the limits leave for its answer. */
  affordableInput: number
  waitMs: number | undefined
}

/** How long to wait before this model is tried again. Undefined if it is not. */
export type WaitAfter = (failure: HostFailure) => number | undefined

interface Asked {
  slot: TurnId
  request: TurnRequest
  model: Model
  timeouts: BatchTimeouts
  waitAfter: WaitAfter
}

const UNREADABLE: Failure = { kind: "unreadable", message: "the reply was not in the form that was asked for" }
const EMPTY: HostFailure = { kind: "empty", message: "the reply had no text", transient: true }
const NEAR_LIMIT: HostFailure = {
  kind: "step_limit",
  message: "it was stopped near the spending limit",
  isNearLimit: true,
}
const WINDOW_FULL: HostFailure = { kind: "step_limit", message: "its history has filled the model's window" }
const UNSEEN_IMAGES = "\n(The user also attached an image, which you cannot see. Do not guess what it shows.)\n"
const UNKNOWN_MODEL = { variants: [], window: 0, price: null, output: 32_000, seesImages: false, usesTools: true }
/** One tool's definition. */
const TOOL_TOKENS = 133

/** The request as this model gets it: masked, with tools only if it has any, and with a word in place of images that it cannot see. */
function fitRequestToModel({ seesImages, usesTools }: ModelInfo, given: TurnRequest, mask: Mask): TurnRequest {
  const request = usesTools ? given : withoutTools(given)
  const isBlind = !seesImages && Boolean(request.images?.length)
  const prompt = isBlind ? request.prompt.toSpliced(-1, 0, UNSEEN_IMAGES) : request.prompt
  return {
    ...request,
    system: mask.apply(request.system),
    prompt: prompt.map((part) => mask.apply(part)),
    images: isBlind ? [] : request.images,
  }
}

function findFailure(response: HostResponse, deadline: Deadline, stop: AbortSignal): HostFailure | undefined {
  if (response.text.length > LIMITS.replyChars) return TOO_LONG
  if (!response.failure) return withoutReasoning(response.text) ? undefined : EMPTY
  if (stop.aborted) return { kind: "cancelled", message: "the run was stopped" }
  return deadline.signal.aborted ? (deadline.signal.reason as Failure) : response.failure
}

async function readAttempt(
  { work, read, mustRead }: TurnRequest,
  used: ToolCalls,
  text: string,
  failure: HostFailure | undefined,
): Promise<{ reading: Kinded | null; failure: HostFailure | undefined }> {
  const { gathered } = used
  if (work && (!failure || gathered.length > 0)) {
    const workspace = await used.workspace()
    // One seat can wreck its own copy, which must not hold up the others.
    return work.save(workspace, { isFinished: !failure, gathered }).then(
      (reading) => ({ reading, failure: undefined }),
      (error: unknown) => ({
        reading: null,
        failure: { kind: "unreadable", message: workspace.mask.applyToError(messageOf(error)) },
      }),
    )
  }
  const reading = failure ? null : (read?.(withoutReasoning(text)) ?? null)
  return { reading, failure: failure ?? (mustRead && !reading ? UNREADABLE : undefined) }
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
    this.#masked = options.workspaces.mask.count
  }

  make(asked: Asked): Promise<AttemptResult> {
    const { limits, signal } = this.options
    const attempt = (): Promise<AttemptResult> => this.#inTurn(() => this.#attempt(asked))
    return inProviderTurn(asked.model.id, limits.provider_concurrency, signal, attempt)
  }

  async #attempt({ slot, request: given, model, timeouts, waitAfter }: Asked): Promise<AttemptResult> {
    const { allowance, limits, models, workspaces, signal } = this.options
    const { mask } = workspaces
    const info = models.find(({ id }) => id === model.id) ?? { ...UNKNOWN_MODEL, id: model.id }
    const request = fitRequestToModel(info, given, mask)
    const { system, prompt, images } = request
    const tools = request.tools.length > 0
    const tokens = tokensOf([system, ...prompt]) + imageTokens(images) + request.tools.length * TOOL_TOKENS
    using meter = allowance.open(info, limits, tokens)
    await meter.admit(signal)
    const shown = given.images?.length ? { images: images?.length ?? 0 } : {}
    this.journal.append({ type: "turn.started", ...slot, model, tools, ...shown, system, prompt })

    const startedAt = Date.now()
    const deadline = timeouts.deadline()
    await using used = new ToolCalls(workspaces, request, AbortSignal.any([signal, deadline.signal]))
    const { text, requests, failure: refused } = await this.#ask({ slot, request, model }, meter, used, deadline)
    meter.report(requests)

    const { reading, failure } = await readAttempt(request, used, text, refused)
    // The answer is paid for, and must not be lost to a lookup that fails.
    const citations =
      failure || !request.checksCitations
        ? []
        : await this.#checkCitations(withoutReasoning(text), used).catch(() => [])
    const calls = used.calls.length ? { calls: used.calls } : {}
    const account = { usage: this.#sumUsage(requests), masked: mask.count - this.#masked, ...calls }
    this.#masked = mask.count
    const waitMs = failure && waitAfter(failure)
    if (failure) {
      const logged = toLoggedFailure(failure)
      this.journal.append({ type: "turn.errored", key: slot.key, failure: logged, text, waitMs, ...account })
    } else {
      const patch = await used.patch()
      const extras = { ...(citations.length && { citations }), ...(patch && { patch }) }
      const outcome = { ok: true as const, model, text, reading, ...extras }
      this.journal.append({ type: "turn.ended", ...slot, outcome, ...account })
      timeouts.answered(Date.now() - startedAt)
    }
    // The model is not at fault for a reply that the limit cut short.
    const wasCapped = refused?.kind === "truncated" && meter.reachedCap
    const isOutOfMoney = refused?.isNearLimit && (!tools || request.readsInFull)
    if (wasCapped || isOutOfMoney) throw meter.pause()
    if (refused?.kind === "cancelled" && !failure) throw signal.aborted ? signal.reason : new Paused(STOPPED)
    return { failure, gathered: used.gathered, affordableInput: meter.affordableInput(), waitMs }
  }

  /** Where seats may not read the project, a citation must not read it for them. */
  async #checkCitations(reply: string, used: ToolCalls): Promise<Citation[]> {
    const { input, foreign } = this.journal.state
    const workspace = input.tools === "never" || foreign ? null : await used.workspace()
    return checkCitations(reply, input.files, workspace, this.options.workspaces.mask)
  }

  /** A request without a count is estimated for the limits, but the log takes no guess. */
  #sumUsage(requests: readonly Usage[]): Usage {
    return requests.map((usage) => (usage.input > 0 ? usage : { ...usage, output: 0 })).reduce(addUsage, NO_USAGE)
  }

  async #ask(
    { slot, request, model }: Pick<Asked, "slot" | "request" | "model">,
    meter: Meter,
    used: ToolCalls,
    deadline: Deadline,
  ): Promise<HostResponse> {
    const { workspaces, caches, signal: stop } = this.options
    const { mask } = workspaces
    const { gathered } = used
    const signal = AbortSignal.any([stop, deadline.signal])
    const cache = caches.use(slot, model.id, request)
    let reported = 0
    const response = await this.sessions
      .ask({
        turn: { ...slot, run: this.journal.state.id },
        model,
        temperature: request.seat.temperature,
        system: request.system,
        prompt: request.prompt.join(""),
        cache,
        images: request.images ?? [],
        tools: request.tools.map((tool) => used.offer(tool)),
        signal,
        maxOutput: () => meter.maxOutput,
        async beforeFurtherRequest(requests) {
          meter.report(requests, tokensOf(gathered.slice(reported)))
          const hasRead = gathered.length > reported
          reported = gathered.length
          if (request.work && meter.nextInput > request.seat.window) return WINDOW_FULL
          if (hasRead && !request.readsInFull && !meter.mayReadOn()) return NEAR_LIMIT
          return meter.admit(signal).then(
            () => undefined,
            (error: unknown): HostFailure =>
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
    cache.ended(response.requests.some(({ input }) => input > 0))
    const failure = findFailure(response, deadline, stop)
    if (failure === TOO_LONG) return { ...response, text: "", failure }
    return {
      ...response,
      text: mask.apply(response.text),
      failure: failure && { ...failure, message: mask.applyToError(failure.message).slice(0, 500) },
    }
  }
}
