import { Refusal } from "../../base/refusal.ts"
import type { Log } from "../../log/log.ts"
import { thisProcess } from "../../log/owner.ts"
import { abandonedSessions, dropSessions, noteSession } from "../../log/signals.ts"
import type { Host, HostResponse, Question } from "./host.ts"

/** Gives each question a fresh child session, and removes only sessions that the log says this plugin made. */
export class Sessions {
  readonly #owner = thisProcess()
  #parentKey: string | undefined

  readonly #removedKeys: string[] = []
  readonly #removals: Promise<void>[] = []

  constructor(
    private readonly host: Host,
    private readonly log: Log,
    private readonly keep: boolean,
  ) {}

  async ask(question: Question): Promise<HostResponse> {
    // Providers bill a session without a parent as a user's own, and give each its own cache.
    if (!this.host.chat) this.#parentKey ??= this.#nextKey()
    const sessionKey = this.#nextKey()
    const response = this.host.ask(sessionKey, question, this.#parentKey)
    return this.keep ? response : response.finally(() => this.#remove(sessionKey))
  }

  /** A key is noted before its session exists, so that no crash can leave one that is not noted. */
  #nextKey(): string {
    const key = crypto.randomUUID().replaceAll("-", "").slice(-12)
    if (!this.keep) noteSession(this.log, key, this.host.name, this.#owner)
    return key
  }

  removeAbandoned(): void {
    for (const sessionKey of abandonedSessions(this.log, this.host.name)) this.#remove(sessionKey)
  }

  async settled(): Promise<void> {
    await Promise.all(this.#removals)
    if (this.#parentKey && !this.keep) this.#remove(this.#parentKey)
    await Promise.all(this.#removals)
    try {
      dropSessions(this.log, this.#removedKeys)
    } catch (error) {
      // A full disk must not keep the result from the user. A later run finds these sessions gone.
      if (!(error instanceof Refusal)) throw error
    }
  }

  #remove(sessionKey: string): void {
    const removal = this.host.remove(sessionKey).then(() => void this.#removedKeys.push(sessionKey))
    // A removal that fails stays noted, and a later run tries it again.
    this.#removals.push(removal.catch(() => {}))
  }
}
