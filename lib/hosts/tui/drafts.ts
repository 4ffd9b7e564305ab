import { solid } from "./runtime.ts"

const SEAT_TITLE = /^moot (\w+): (.*), [\w]+(?: \[\w+\])?$/s

export interface Draft {
  run: string
  seat: string
  text(): string
  setText(text: string): void
}

/** The text that seats are writing now. It comes from the host's events, since the log holds only whole turns. */
export class Drafts {
  readonly #bySession = new Map<string, Draft>()

  open(session: string, title: string): void {
    const [, run, seat] = SEAT_TITLE.exec(title) ?? []
    if (!run || !seat || this.#bySession.has(session)) return
    // A seat's new turn ends its last.
    for (const [other, draft] of this.#bySession)
      if (draft.run === run && draft.seat === seat) this.#bySession.delete(other)
    const [text, setText] = solid.createSignal("")
    this.#bySession.set(session, { run, seat, text, setText })
  }

  add(session: string, delta: string): void {
    const draft = this.#bySession.get(session)
    draft?.setText(draft.text() + delta)
  }

  list(run: string | undefined, busySeats: readonly string[]): Draft[] {
    return [...this.#bySession.values()].filter((draft) => draft.run === run && busySeats.includes(draft.seat))
  }

  clear(): void {
    this.#bySession.clear()
  }
}
