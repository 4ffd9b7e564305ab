import { setTimeout as sleep } from "node:timers/promises"
import type { Log } from "../log/log.ts"
import { thisProcess } from "../log/owner.ts"
import { abandonedSessions, dropSession, noteSession } from "../log/signals.ts"
import type { Host, HostResponse, Question } from "./host.ts"

/** A removal waits until the next turns are with their models, so that it does not hold up their start. */
const QUIET_MS = 700

const newKey = (): string => crypto.randomUUID().replaceAll("-", "").slice(-12)

/** Gives each question a fresh child session, and removes only sessions that the log says this plugin made. */
export class Sessions {
  readonly #owner = thisProcess()
  readonly #ending = new AbortController()
  #parentKey: string | undefined
  readonly #removals: Promise<void>[] = []

  constructor(
    private readonly host: Host,
    private readonly log: Log,
    private readonly keep: boolean,
  ) {}

  async ask(question: Question): Promise<HostResponse> {
    const sessionKey = newKey()
    const parentKey = this.host.chat ? undefined : this.#parent()
    if (this.keep) return this.host.ask(sessionKey, question, parentKey)
    // Noted before the session exists, so that no crash can leave one that is not noted.
    noteSession(this.log, sessionKey, this.host.name, this.#owner)
    return this.host.ask(sessionKey, question, parentKey).finally(() => this.#remove(sessionKey, QUIET_MS))
  }

  /** Providers bill a session without a parent as a user's own, and give each its own cache. */
  #parent(): string {
    if (this.#parentKey) return this.#parentKey
    this.#parentKey = newKey()
    if (!this.keep) noteSession(this.log, this.#parentKey, this.host.name, this.#owner)
    return this.#parentKey
  }

  removeAbandoned(): void {
    for (const sessionKey of abandonedSessions(this.log, this.host.name)) this.#remove(sessionKey)
  }

  async settled(): Promise<void> {
    this.#ending.abort()
    await Promise.all(this.#removals)
    if (this.#parentKey && !this.keep) this.#remove(this.#parentKey)
    await Promise.all(this.#removals)
  }

  #remove(sessionKey: string, afterMs = 0): void {
    const quiet = sleep(afterMs, undefined, { signal: this.#ending.signal }).catch(() => {})
    const removal = quiet.then(() => this.host.remove(sessionKey)).then(() => dropSession(this.log, sessionKey))
    // A removal that fails stays noted, and a later run tries it again.
    this.#removals.push(removal.catch(() => {}))
  }
}
