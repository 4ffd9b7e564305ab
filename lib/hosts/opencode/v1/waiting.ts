import * as v from "valibot"
import type { Api } from "./api.ts"

const POLL_MS = 50
/** How long a command that has been let in may take to reach the relay, before the next stops waiting for it. */
const ARRIVAL_MS = 5000

const Statuses = v.record(v.string(), v.object({ type: v.string() }))

/**
 * OpenCode 1 answers only the latest message of a busy chat. A command sent to the relay then would cut the agent's turn
 * short, leave an earlier message unanswered, or be lost to a later one. So commands wait here, in order, for an idle chat.
 */
export class WaitingCommands {
  readonly #last = new Map<string, Promise<unknown>>()
  readonly #interrupts = new Map<string, number>()

  constructor(private readonly api: Api) {}

  interrupted(session: string): void {
    if (this.#last.has(session)) this.#interrupts.set(session, (this.#interrupts.get(session) ?? 0) + 1)
  }

  /** Resolves to false if the user interrupted the chat meanwhile. `arrival` settles when the relay has the command. */
  async untilIdle(session: string, arrival: Promise<unknown>, onWait?: () => void): Promise<boolean> {
    const interrupts = this.#interrupts.get(session)
    const idle = (this.#last.get(session) ?? Promise.resolve()).then(() => this.idle(session, onWait))
    const relayed = idle.then(() => Promise.race([arrival, Bun.sleep(ARRIVAL_MS)])).catch(() => {})
    this.#last.set(session, relayed)
    await idle
    return this.#interrupts.get(session) === interrupts
  }

  async idle(session: string, onWait?: () => void): Promise<void> {
    for (let polls = 0; await this.#isBusy(session); await Bun.sleep(POLL_MS)) if (polls++ === 0) onWait?.()
  }

  async #isBusy(session: string): Promise<boolean> {
    const statuses = await this.api.call(Statuses, "GET", "/session/status")
    return (statuses[session]?.type ?? "idle") !== "idle"
  }
}
