import { setTimeout as sleep } from "node:timers/promises"
import type { Log } from "../log/log.ts"
import { thisProcess } from "../log/owner.ts"
import { abandonedSessions, dropSession, noteSession } from "../log/signals.ts"
import type { Host, Question, Response } from "./host.ts"

/** A removal waits until the next turns are with their models, so that it does not hold up their start. */
const QUIET_MS = 700

/** Gives each question a fresh child session, and removes only sessions that the log says this plugin made. */
export class Sessions {
  readonly #owner = thisProcess()
  readonly #ending = new AbortController()
  readonly #removals: Promise<void>[] = []

  constructor(
    private readonly host: Host,
    private readonly log: Log,
    private readonly keep: boolean,
  ) {}

  async ask(title: string, question: Question): Promise<Response> {
    const ticket = crypto.randomUUID().replaceAll("-", "").slice(-12)
    if (this.keep) return this.host.ask(ticket, title, question)
    // Noted before the session exists, so that no crash can leave one that is not noted.
    noteSession(this.log, ticket, this.host.name, this.#owner)
    return this.host.ask(ticket, title, question).finally(() => this.#remove(ticket, QUIET_MS))
  }

  removeAbandoned(): void {
    for (const ticket of abandonedSessions(this.log, this.host.name)) this.#remove(ticket)
  }

  async settled(): Promise<void> {
    this.#ending.abort()
    await Promise.all(this.#removals)
  }

  #remove(ticket: string, afterMs = 0): void {
    const quiet = sleep(afterMs, undefined, { signal: this.#ending.signal }).catch(() => {})
    const removal = quiet.then(() => this.host.remove(ticket)).then(() => dropSession(this.log, ticket))
    // A removal that fails stays noted, and a later run tries it again.
    this.#removals.push(removal.catch(() => {}))
  }
}
