import * as v from "valibot"
import type { Usage } from "../log/events.ts"
import { addUsage, NO_USAGE } from "../log/usage.ts"
import type { HostFailure, Question, Response } from "../run/host.ts"
import { READ_TOOLS } from "./agents.ts"
import { Reading } from "./reading.ts"

export const READING_STEPS = 40
/** Requests that follow no real reading, the first included. */
const IDLE_REQUESTS = 5

export const Tokens = v.object({
  input: v.number(),
  output: v.number(),
  reasoning: v.number(),
  cache: v.object({ read: v.number(), write: v.number() }),
})

/** A host's account of one request to the provider. */
interface Step {
  text: string
  cost: number
  tokens: v.InferOutput<typeof Tokens>
}

/** What makes the host send another request, where that is more than a tool's result. */
export type Cause = "nothing" | "cut_stream" | "overflow"

/** One seat's turn as the host's hooks see it: its guards and its caps, the same on every host. */
export class SeatTurn extends Reading {
  /** Why the turn was ended from here. Once it is set, no further request may start. */
  failure: HostFailure | undefined
  #begun = false
  #steps = 0
  #idle = 0
  #readSinceLastStep = false
  readonly #gathered: string[] = []

  constructor(
    readonly question: Question,
    directory: string,
    /** Cancels the provider request that is under way. */
    private readonly interrupt: () => void,
  ) {
    super(question, directory)
    if (question.signal.aborted) this.#cancel()
    question.signal.addEventListener("abort", this.#cancel)
  }

  readonly #cancel = (): void => this.end({ kind: "cancelled", message: "cancelled" });

  [Symbol.dispose](): void {
    this.question.signal.removeEventListener("abort", this.#cancel)
  }

  end(failure: HostFailure): void {
    this.failure ??= failure
    this.interrupt()
  }

  begin(): void {
    this.#begun = true
    this.question.onBegin()
  }

  /** Counts a request that the host is about to make, and throws if it must not. Hosts loop without limit otherwise. */
  admit(after: Cause): void {
    if (this.#readSinceLastStep) this.#steps++
    else this.#idle++
    this.#readSinceLastStep = false
    if (after === "overflow") {
      this.failure ??= { kind: "overflow", message: "the turn outgrew the model's context window" }
    } else if (after === "cut_stream") {
      this.failure ??= {
        kind: "provider_error",
        message: "the response broke off without a finish reason",
        transient: true,
      }
    } else if (this.#idle > IDLE_REQUESTS) {
      this.failure ??= { kind: "provider_error", message: "the model kept calling tools that it does not have" }
    } else if (this.#steps >= READING_STEPS) {
      this.failure ??= { kind: "step_limit", message: `still reading after ${READING_STEPS} steps` }
    }
    if (this.failure) throw new Error(this.failure.message)
  }

  override beforeTool(tool: string, input: unknown): void {
    if (this.question.guard && READ_TOOLS.includes(tool)) this.#readSinceLastStep = true
    super.beforeTool(tool, input)
  }

  override afterTool(tool: string, input: unknown, output: string): string {
    const shown = super.afterTool(tool, input, output)
    this.#gathered.push(`${tool} ${JSON.stringify(input)}\n${shown}`)
    return shown
  }

  response(text: string, steps: readonly Step[], hasPrice: boolean, failure: HostFailure | undefined): Response {
    const counted = steps.map(({ cost, tokens: { input, output, reasoning, cache } }): Usage => {
      const sent = Math.round(input + cache.read + cache.write)
      return {
        input: sent,
        cached: Math.round(cache.read),
        output: Math.round(output + reasoning),
        cost,
        priced: sent === 0 || hasPrice || cost > 0,
      }
    })
    const usage = counted.reduce(addUsage, NO_USAGE)
    // A provider may bill for a response that was cut short, or came without a count. Hosts record it as free.
    const cutShort = failure?.kind === "cancelled" && this.#idle > 0
    const uncounted = steps.some((step) => step.text && step.tokens.output === 0) || (this.#begun && usage.input === 0)
    return {
      text,
      usage: { ...usage, priced: usage.priced && !cutShort && !uncounted },
      failure,
      gathered: this.#gathered,
    }
  }
}
