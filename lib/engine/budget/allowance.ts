import { once } from "node:events"
import { setImmediate as nextTick } from "node:timers/promises"
import type { Usage } from "../../log/events.ts"
import type { ModelInfo } from "../turns/host.ts"
import { type Limits, Paused } from "../turns/request.ts"

/*
 * The one check that every provider request passes. A request holds the most that it could cost until it reports back,
 * and where the limit leaves less than the model's longest answer, the answer's length is capped. If it cannot be
 * capped, the request is made only when its longest answer fits.
 */

type Limit = "max_cost" | "max_tokens"
type Amount = Record<Limit, number>
type Priced = Pick<ModelInfo, "id" | "price" | "output" | "refusesCap">

const LIMIT_NAMES: readonly Limit[] = ["max_cost", "max_tokens"]
const NOTHING: Amount = { max_cost: 0, max_tokens: 0 }
const CACHED_WEIGHT = 0.1
/** Reading ends here, so that the answers and the rounds after them can be paid for. */
const READING_SHARE = 0.75
/** An answer is taken to be this long, until a longer one has come. */
const USUAL_OUTPUT = 1000
/** A request that would be capped below this waits for those under way, which mostly cost less than they hold. */
const ROOMY_OUTPUT = 8000

function sum(amounts: readonly Amount[]): Amount {
  const total = (limit: Limit): number => amounts.reduce((so, amount) => so + amount[limit], 0)
  return { max_cost: total("max_cost"), max_tokens: total("max_tokens") }
}

/** One attempt's account: a series of requests, each of which sends the earlier ones again. */
export class Meter {
  /** What its finished requests cost. */
  spent = NOTHING
  /** The most that its request under way can cost. */
  held = NOTHING
  /** The cap on that request's answer, if the limit calls for one. */
  maxOutput: number | null = null
  /** The last answer ran up to that cap. */
  reachedCap = false
  #reported = 0

  constructor(
    private readonly allowance: Allowance,
    private readonly model: Priced,
    private readonly limits: Limits,
    /** The tokens of its next request, or of the one under way. */
    private input: number,
  ) {}

  #amount(input: number, output: number): Amount {
    const { price } = this.model
    const dollars = price ? (input * price.input + output * price.output) / 1e6 : 0
    return { max_cost: dollars * this.allowance.seen.priceFactor, max_tokens: input + output }
  }

  get nextInput(): number {
    return this.input + (this.#reported ? 0 : this.allowance.seen.hiddenInput)
  }

  /** What its next request is likely to cost. */
  get expected(): Amount {
    return this.#amount(this.nextInput, Math.min(this.model.output, this.allowance.seen.output))
  }

  /** How many of `unit` fit beside `fixed` in what `roomOf` gives of each limit, and the limit that is the nearest. */
  #fit(unit: Amount, fixed: Amount, roomOf: (most: number, limit: Limit) => number): { count: number; limit: Limit } {
    const fits = LIMIT_NAMES.map((limit) => {
      const most = this.limits[limit]
      if (most === null || unit[limit] === 0) return { count: Number.POSITIVE_INFINITY, limit }
      return { count: Math.floor((roomOf(most, limit) - fixed[limit]) / unit[limit]), limit }
    })
    return fits.reduce((a, b) => (b.count < a.count ? b : a))
  }

  /** Waits until the next request can be paid for, or throws `Paused`. */
  async admit(signal: AbortSignal): Promise<void> {
    // The other turns of its batch open their meters in this tick, and get their share.
    await nextTick()
    for (; ; await this.allowance.changed(signal)) {
      signal.throwIfAborted()
      const { spent, held, meters, seen } = this.allowance
      const outputWithin = (roomOf: (most: number, limit: Limit) => number) =>
        this.#fit(this.#amount(0, 1), this.#amount(this.nextInput, 0), roomOf)
      const free = outputWithin((most, limit) => most - spent[limit] - held[limit])
      const fair = outputWithin((most, limit) => (most - spent[limit]) / meters.size)
      const least = this.model.refusesCap ? this.model.output : Math.min(this.model.output, seen.output)
      const roomy = Math.min(this.model.output, Math.max(ROOMY_OUTPUT, least))
      const isAlone = held.max_tokens === 0
      if (free.count < roomy && !isAlone) continue
      if (free.count < least) throw this.pause(free.limit)
      const output = Math.min(this.model.output, free.count, Math.max(fair.count, roomy))
      this.maxOutput = output < this.model.output ? output : null
      this.held = this.#amount(this.nextInput, output)
      return
    }
  }

  /** Takes the usage of every request so far, and the tokens that tools' results add to the next. */
  report(requests: readonly Usage[], addedInput = 0): void {
    const { seen } = this.allowance
    for (const { input, cached, output, cost } of requests.slice(this.#reported)) {
      // A provider that sends no count still bills.
      const counted = input > 0 ? { max_cost: cost, max_tokens: input - cached * (1 - CACHED_WEIGHT) + output } : null
      this.spent = sum([this.spent, counted ?? (output > 0 ? this.#amount(this.nextInput, output) : NOTHING)])
      const listed = this.#amount(input, output).max_cost
      if (listed > 0 && cost > listed) seen.priceFactor *= cost / listed
      if (this.#reported++ === 0) seen.hiddenInput = Math.max(seen.hiddenInput, input - this.input)
      if (output > 0) this.reachedCap = this.maxOutput !== null && output >= 0.9 * this.maxOutput
      seen.output = Math.max(seen.output, output)
      this.input = (input || this.input) + output
    }
    this.input += addedInput
    this.held = NOTHING
    this.allowance.notify()
  }

  /** Whether every open turn could still make one more request, and then answer. */
  mayReadOn(): boolean {
    const { spent, meters } = this.allowance
    const each = sum([...meters].map(({ expected }) => expected))
    return this.#fit(each, spent, (most) => most * READING_SHARE).count >= 2
  }

  /** The input tokens that its share of what is left pays for, beside an answer. */
  affordableInput(): number {
    const { spent, meters, seen } = this.allowance
    const fixed = this.#amount(seen.hiddenInput, seen.output)
    // One share is kept for what follows this batch.
    return this.#fit(this.#amount(1, 0), fixed, (most, limit) => (most - spent[limit]) / (meters.size + 1)).count
  }

  pause(limit: Limit = this.#fit(this.expected, this.allowance.spent, (most) => most).limit): Paused {
    const { spent, subject } = this.allowance
    this.allowance.isUsedUp = true
    const [used, most] =
      limit === "max_cost"
        ? [`spent $${spent.max_cost.toFixed(4)}`, `$${this.limits.max_cost}`]
        : [`used ${Math.round(spent.max_tokens)} tokens`, this.limits.max_tokens]
    const detail = `${subject} ${used}, and the next request could pass limits.${limit}, which is ${most}.`
    return new Paused({ reason: "limit", detail: detail + (this.model.refusesCap ? this.#uncappedAdvice(limit) : "") })
  }

  #uncappedAdvice(limit: Limit): string {
    const whole = Math.ceil(this.#amount(this.nextInput, this.model.output)[limit] * 100) / 100
    const amount = limit === "max_cost" ? `$${whole.toFixed(2)}` : `${whole} tokens`
    return (
      ` The answers of ${this.model.id} cannot be capped, so each request needs room for the longest: ${amount}.` +
      ` Set limits.${limit} well above that in moot.json before you resume, or seat another model.`
    )
  }

  [Symbol.dispose](): void {
    this.allowance.close(this)
  }
}

/** What one start or resume may spend. The runs that the chat's model starts for one message of the user share one. */
export class Allowance {
  readonly meters = new Set<Meter>()
  /** What requests have shown beyond the estimates: the longest answer, input that the host adds, and higher prices. */
  readonly seen = { output: USUAL_OUTPUT, hiddenInput: 0, priceFactor: 1 }
  /** A run has paused on it. */
  isUsedUp = false
  #closed = NOTHING
  readonly #reports = new EventTarget()

  constructor(readonly subject = "It has") {}

  get spent(): Amount {
    return sum([this.#closed, ...[...this.meters].map(({ spent }) => spent)])
  }

  get held(): Amount {
    return sum([...this.meters].map(({ held }) => held))
  }

  open(model: Priced, limits: Limits, inputTokens: number): Meter {
    const meter = new Meter(this, model, limits, inputTokens)
    this.meters.add(meter)
    return meter
  }

  close(meter: Meter): void {
    if (this.meters.delete(meter)) this.#closed = sum([this.#closed, meter.spent])
    this.notify()
  }

  /** Resolves when a request has reported back, or the signal aborts. */
  async changed(signal: AbortSignal): Promise<void> {
    await once(this.#reports, "report", { signal }).catch(() => {})
  }

  notify(): void {
    this.#reports.dispatchEvent(new Event("report"))
  }
}
