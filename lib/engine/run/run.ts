import { plural } from "../../base/text.ts"
import type { Failure, Outcome, RunEvent, TurnId } from "../../log/events.ts"
import type { OfKind, Payloads, RunState } from "../../log/fold.ts"
import { listCommands } from "../../log/fold.ts"
import type { FailurePolicy } from "../turns/failure-policy.ts"
import { type Answer, type Limits, Paused, type TurnRequest, type TurnResult } from "../turns/request.ts"
import { BatchTimeouts } from "../turns/timeouts.ts"
import type { Journal } from "./journal.ts"
import type { SharedQuorum } from "./shared-quorum.ts"

interface Failed {
  slot: TurnId
  request: TurnRequest
  failure: Failure
}

function noQuorum(answers: number, need: number, failed: readonly Failed[]): Paused {
  const causes = failed.map(({ slot, request, failure }) => {
    const models = request.seat.models.map((model) => model.id).join(", then ")
    return `${slot.seat} (${models}): ${failure.kind}, ${failure.message}`
  })
  const summary = `The run needs ${plural(need, "answer")} to go on, and has ${answers}.`
  return new Paused({ reason: "no_quorum", summary, detail: `${summary} Failed: ${causes.join("; ")}` })
}

export function majorityOf(count: number): number {
  return Math.floor(count / 2) + 1
}

/** Most of the seats, and at least two. */
export function quorumOf(seats: number): number {
  return Math.max(2, majorityOf(seats))
}

export interface Quorum {
  /** Fewer answers than this pause the run. */
  need: number
  /** Picks the failures that the protocol has its own remedy for. They count towards `need`. */
  tolerates?(failure: Failure): boolean
  /** Where it is met, this batch needs no answer. */
  shared?: SharedQuorum
}

/** What a protocol is written against. Turns and steps are memoised in the log by key. */
export class Run<P extends Payloads = Payloads> {
  readonly #used = new Set<string>()

  constructor(
    private readonly journal: Journal<RunState<P>>,
    private readonly policy: FailurePolicy,
    private readonly limits: Limits,
    /** Cancels all that is under way: at a stop, or after a fault that leaves its results nowhere to go. */
    private readonly controller: AbortController,
  ) {}

  /** It came from another machine, so it must not choose which of this user's files are read. */
  get isForeign(): boolean {
    return this.journal.state.foreign
  }

  /** Asks in parallel, and returns the results in the order of `requests`. */
  async turns(
    batch: string,
    requests: readonly TurnRequest[],
    { need, tolerates, shared }: Quorum,
  ): Promise<TurnResult<P>[]> {
    const { turns } = this.journal.state
    const asked = requests.map((request) => {
      const key = this.#claim(`${batch}/${request.id ?? request.seat.name}`)
      const { seat, phase, round, repairs } = request
      return { request, slot: { key, seat: seat.name, phase, round, batch, repairs } }
    })
    const timeouts = new BatchTimeouts(need, this.limits)
    void shared?.isMet.then((isMet) => isMet && timeouts.answered(0))
    const settled = await Promise.allSettled(
      asked.map(async ({ slot, request }): Promise<Failed[]> => {
        const recorded = turns.get(slot.key)?.outcome
        if (recorded?.ok) timeouts.answered(0)
        if (recorded) return []
        const failure = await this.policy.answer(slot, request, timeouts).catch((error: unknown) => {
          // At a spending limit the turns under way are left to finish: they are paid for already.
          if (!(error instanceof Paused && error.pause.reason === "limit")) this.controller.abort(error)
          throw error
        })
        return failure ? [{ slot, request, failure }] : []
      }),
    )
    const failed = settled.flatMap((turn) => {
      if (turn.status === "rejected") throw turn.reason
      return turn.value
    })

    // Failures become final only with a quorum. Otherwise a resume, say after a new login, asks those seats again.
    const outcomes = [
      ...asked.flatMap(({ slot }) => turns.get(slot.key)?.outcome ?? []),
      ...failed.map(({ failure }): Outcome => ({ ok: false, failure })),
    ]
    const answers = outcomes.filter((outcome) => outcome.ok || tolerates?.(outcome.failure)).length
    if (answers < need) {
      for (const { slot } of asked) shared?.giveUp(slot.seat)
      if (!(await shared?.isMet)) throw noQuorum(answers, need, failed)
    }
    const endings = failed.map(
      ({ slot, failure }): RunEvent => ({ type: "turn.ended", ...slot, outcome: { ok: false, failure }, usage: null }),
    )
    if (endings.length) this.journal.append(...endings)

    return asked.flatMap(({ slot: { key }, request: { seat } }) => {
      const turn = turns.get(key)
      return turn?.outcome ? [{ ...turn.outcome, key, seat, commands: listCommands(turn) }] : []
    })
  }

  /** A turn that the run cannot do without. */
  async turn(batch: string, request: TurnRequest): Promise<Answer<P>> {
    const [result] = await this.turns(batch, [request], { need: 1 })
    if (!result?.ok) throw new Error(`Step ${batch} has its quorum but no answer.`)
    return result as Answer<P>
  }

  /**
   * Does `work` once, and logs its result, so that a resume gets the same one. The key begins with the result's kind.
   * Work that a stop or a crash cuts short is done again.
   */
  async step<Kind extends P["decision"]["kind"]>(
    key: `${Kind}/${string | number}`,
    work: (signal: AbortSignal) => OfKind<P["decision"], Kind> | Promise<OfKind<P["decision"], Kind>>,
  ): Promise<OfKind<P["decision"], Kind>> {
    const recorded = this.journal.state.decisions.get(this.#claim(key))
    // The store has checked it against the protocol's schema, in which each kind has one form.
    if (recorded) return recorded as OfKind<P["decision"], Kind>
    const { signal } = this.controller
    const decision = await work(signal)
    signal.throwIfAborted()
    this.journal.append({ type: "decision.made", key, decision })
    return decision
  }

  #claim(key: string): string {
    if (this.#used.has(key)) throw new Error(`The protocol used the key ${key} twice.`)
    this.#used.add(key)
    return key
  }
}

/** Like `Promise.all`, but a batch that pauses the run lets the others record what they have paid for first. */
export async function allEnded<const Batches extends readonly Promise<unknown>[]>(
  batches: Batches,
): Promise<{ -readonly [Index in keyof Batches]: Awaited<Batches[Index]> }> {
  await Promise.allSettled(batches)
  return Promise.all(batches)
}
