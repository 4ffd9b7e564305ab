import { existsSync } from "node:fs"
import { searchRuns } from "../actions/search.ts"
import { logPath } from "../log/database.ts"
import { apply, type RunState } from "../log/fold.ts"
import { Log } from "../log/log.ts"
import { statusOf } from "../log/owner.ts"
import { messageOf } from "../rules/refusal.ts"
import { type HistoryRow, historyRow } from "../views/live.ts"

const POLL_MS = 100
const HISTORY_ROWS = 50

/** Follows a project's log from outside the process that writes it. Every live panel draws from one. */
export class Feed {
  /** The newest run, or an older one that has been resumed. */
  live: RunState | null = null
  /** A run that the user has opened from the history. */
  picked: RunState | null = null
  fault: string | null = null
  #log: Log | null = null
  #version = -1
  #newest: string | undefined
  #running = false
  #second = 0
  readonly #timer: Timer

  constructor(
    private readonly root: string,
    private readonly onChange: () => void,
  ) {
    this.#poll()
    this.#timer = setInterval(() => this.#poll() && onChange(), POLL_MS)
  }

  get shown(): RunState | null {
    return this.picked ?? this.live
  }

  pick(id: string | null): void {
    this.picked = id && this.#log ? this.#log.read(id) : null
    this.onChange()
  }

  /** The latest runs, or those that match `query`: by part of a recent topic, or by words anywhere. */
  history(query = ""): HistoryRow[] {
    const log = this.#log
    if (!log) return []
    const rowOf = (id: string): HistoryRow => historyRow(log.read(id))
    const recent = log
      .ids(HISTORY_ROWS)
      .map(rowOf)
      .filter(({ topic }) => topic.toLowerCase().includes(query.trim().toLowerCase()))
    return [
      ...recent,
      ...searchRuns(log, query, HISTORY_ROWS)
        .filter((id) => !recent.some((row) => row.id === id))
        .map(rowOf),
    ]
  }

  close(): void {
    clearInterval(this.#timer)
    this.#log?.[Symbol.dispose]()
  }

  /** Whether there is anything new to draw. */
  #poll(): boolean {
    const fault = this.fault
    try {
      this.#log ??= existsSync(logPath(this.root)) ? new Log(this.root) : null
      const version = this.#log?.version() ?? -1
      // A running run's clock ticks, and its process may have died without a word.
      const second = this.#running ? Math.floor(Date.now() / 1000) : this.#second
      if (version === this.#version && second === this.#second) return false
      if (this.#log && version !== this.#version) this.#catchUp(this.#log)
      this.#version = version
      this.#second = second
      this.#running = [this.live, this.picked].some((state) => state && statusOf(state) === "running")
      this.fault = null
      return true
    } catch (error) {
      this.fault = messageOf(error)
      return this.fault !== fault
    }
  }

  #catchUp(log: Log): void {
    const updated = (state: RunState | null): RunState | null => {
      if (!state || log.lastSeq(state.id) === 0) return null
      for (const event of log.events(state.id, state.events.length)) apply(state, event)
      return state
    }
    this.live = updated(this.live)
    this.picked = updated(this.picked)
    const [newest] = log.ids(1)
    if (newest && (newest !== this.#newest || !this.live)) this.live = log.read(newest)
    this.#newest = newest

    const active = log.lastActive()
    if (!active || !this.live || active === this.live.id || statusOf(this.live) === "running") return
    const resumed = log.read(active)
    if (statusOf(resumed) === "running") this.live = resumed
  }
}
