import type { Log } from "../log/log.ts"
import { thisProcess } from "../log/owner.ts"
import { abandonedSessions, dropSession, noteSession } from "../log/signals.ts"
import type { Host, Question, Response } from "./host.ts"

/** Gives each question a fresh child session, and removes only sessions that the log says this plugin made. */
export class Sessions {
  readonly #owner = thisProcess()
  readonly #removals: Promise<void>[] = []

  constructor(
    private readonly host: Host,
    private readonly log: Log,
    private readonly keep: boolean,
  ) {}

  async ask(title: string, question: Question): Promise<Response> {
    const session = await this.host.open(title, question)
    try {
      if (!this.keep) noteSession(this.log, session, this.host.name, this.#owner)
      return await this.host.ask(session, question)
    } finally {
      if (!this.keep) this.#remove(session)
    }
  }

  removeAbandoned(): void {
    for (const session of abandonedSessions(this.log, this.host.name)) this.#remove(session)
  }

  async settled(): Promise<void> {
    await Promise.all(this.#removals)
  }

  #remove(session: string): void {
    const removal = this.host.remove(session).then(() => dropSession(this.log, session))
    // A removal that fails stays noted, and a later run tries it again.
    this.#removals.push(removal.catch(() => {}))
  }
}
