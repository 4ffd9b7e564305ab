import * as v from "valibot"
import { LIMITS, TOO_LONG } from "../../base/limits.ts"
import { providerOf } from "../../base/providers.ts"
import { tokensOf } from "../../base/tokens.ts"
import type { HostFailure, HostResponse, ModelInfo, OfferedTool, Question } from "../../engine/index.ts"
import type { Usage } from "../../log/events.ts"
import { NO_USAGE } from "../../log/usage.ts"

/** The agent that every seat runs as. */
export const SEAT_AGENT = "moot-seat"

export const READING_STEPS = 40
/** Requests that follow no real reading, the first included. */
const IDLE_REQUESTS = 5
/** What a gateway to ChatGPT's backend says of the fields that only OpenAI's own API takes. */
const REFUSED_FIELD = /(?:unsupported|unknown|unrecognized).{0,40}(?:max_output_tokens|prompt_cache_(?:options|break))/i

export const Tokens = v.object({
  input: v.number(),
  output: v.number(),
  reasoning: v.number(),
  cache: v.object({ read: v.number(), write: v.number() }),
})

/** A host's account of one request to the provider. */
export interface ProviderRequest {
  text: string
  cost: number
  tokens: v.InferOutput<typeof Tokens>
}

/** What makes the host send another request, where that is more than a tool's result. */
export type Cause = "nothing" | "cut_stream" | "overflow"

/** The live transcript tells a seat's session by this title. */
export function seatTitle({ turn }: Question): string {
  return `moot ${turn.run}: ${turn.seat}, ${turn.phase}`
}

/** One seat's turn as the host's hooks see it: its tools and its caps, the same on every host. */
export class SeatTurn {
  /** Why the turn was ended from here. Once it is set, no further request may start. */
  failure: HostFailure | undefined
  readonly #over = new AbortController()

  readonly #model: ModelInfo | undefined
  #begun = false
  #steps = 0
  #idle = 0
  #readSinceLastStep = false
  #streamedChars = 0

  constructor(
    readonly question: Question,
    models: readonly ModelInfo[],
    /** Cancels the provider request that is under way. */
    private readonly interrupt: () => void,
  ) {
    this.#model = models.find(({ id }) => id === question.model.id)
    if (question.signal.aborted) this.#cancel()
    question.signal.addEventListener("abort", this.#cancel)
  }

  readonly #cancel = (): void => this.end({ kind: "cancelled", message: "cancelled" });

  [Symbol.dispose](): void {
    this.question.signal.removeEventListener("abort", this.#cancel)
    this.#over.abort()
  }

  /** Aborts once the host has finished with the turn. */
  get over(): AbortSignal {
    return this.#over.signal
  }

  /** How many the host has made, or tried to make. */
  get requests(): number {
    return this.#steps + this.#idle
  }

  /** OpenAI's own API, which takes fields that a ChatGPT login does not. */
  get usesOpenAiKey(): boolean {
    return providerOf(this.question.model.id) === "openai" && !this.#model?.refusesCap
  }

  /**
   * The cap on the next answer, if the limits call for one. `own` is the length that the host would send. Where that
   * is none, the provider may refuse one, so this throws, and the turn is asked again with its longest answer set aside.
   */
  outputCap(own: number | undefined): number | null {
    const cap = this.question.maxOutput()
    // OpenCode leaves the length out for all of OpenAI, for the sake of ChatGPT logins.
    if (cap === null || own || this.usesOpenAiKey) return cap
    this.failure ??= { kind: "provider_error", message: "its answer's length cannot be capped", refuses: "cap" }
    throw new Error(this.failure.message)
  }

  end(failure: HostFailure): void {
    this.failure ??= failure
    this.interrupt()
  }

  begin(): void {
    this.#begun = true
    this.question.onBegin()
  }

  streamed(chars: number): void {
    this.#streamedChars += chars
    if (this.#streamedChars > LIMITS.replyChars && !this.failure) this.end(TOO_LONG)
  }

  #findRefusal(after: Cause): HostFailure | undefined {
    if (after === "overflow") return { kind: "overflow", message: "the turn outgrew the model's context window" }
    if (after === "cut_stream")
      return { kind: "provider_error", message: "the response broke off without a finish reason", transient: true }
    if (this.#idle > IDLE_REQUESTS)
      return { kind: "provider_error", message: "the model kept calling tools that it does not have" }
    if (this.#steps < READING_STEPS) return undefined
    return { kind: "step_limit", message: `still reading after ${READING_STEPS} steps` }
  }

  /** Checks a request that the host is about to make, and throws if it must not. Hosts loop without limit otherwise. */
  async admit(after: Cause, stepsSoFar: () => Promise<readonly ProviderRequest[]>): Promise<void> {
    if (this.#readSinceLastStep) this.#steps++
    else this.#idle++
    this.#readSinceLastStep = false
    this.failure ??= this.#findRefusal(after)
    const earlier = this.requests - 1
    if (!this.failure && earlier > 0) {
      // The host may list the request that it is about to make too.
      const usages = (await stepsSoFar()).slice(0, earlier).map((step) => this.#usageOf(step))
      const refusal = await this.question.beforeFurtherRequest(usages)
      this.failure ??= refusal
    }
    if (this.failure) throw new Error(this.failure.message)
  }

  findTool(name: string): OfferedTool | undefined {
    return this.question.tools.find((tool) => tool.name === name)
  }

  async useTool(name: string, input: unknown): Promise<string> {
    const tool = this.findTool(name)
    if (tool?.runsIn !== "plugin") throw new Error(`You cannot use ${name} now.`)
    this.#readSinceLastStep = true
    return tool.call(input)
  }

  /** The host has run a tool. If that is one of the host's own, this gives the result as the model may see it. */
  recordHostTool(name: string, input: unknown, result: string | null): string | undefined {
    const tool = this.findTool(name)
    if (tool?.runsIn !== "host") return undefined
    this.#readSinceLastStep = true
    return tool.record(input, result)
  }

  #usageOf({ text, cost, tokens: { input, output, reasoning, cache } }: ProviderRequest): Usage {
    const sent = Math.round(input + cache.read + cache.write)
    const isUncounted = text !== "" && output === 0
    return {
      input: sent,
      cached: Math.round(cache.read),
      output: sent === 0 ? tokensOf(text) : Math.round(output + reasoning),
      cost,
      priced: !isUncounted && (sent === 0 || Boolean(this.#model?.price) || cost > 0),
    }
  }

  response(text: string, steps: readonly ProviderRequest[], given: HostFailure | undefined): HostResponse {
    const failure: HostFailure | undefined =
      given && REFUSED_FIELD.test(given.message) ? { ...given, transient: false, refuses: "cap" } : given
    if (failure?.refuses === "cap" && this.#model) this.#model.refusesCap = true
    const requests = steps.map((step) => this.#usageOf(step))
    // A provider may bill for a response that was cut short, or came without a count. Hosts record it as free.
    const cutShort = failure?.kind === "cancelled" && this.#idle > 0
    const uncounted = this.#begun && requests.every(({ input }) => input === 0)
    return { text, requests: cutShort || uncounted ? [...requests, { ...NO_USAGE, priced: false }] : requests, failure }
  }
}
