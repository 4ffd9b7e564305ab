import { existsSync } from "node:fs"
import { messageOf } from "../../base/refusal.ts"
import { oneLine, timestamp } from "../../base/text.ts"
import { searchRuns } from "../../commands/run-index.ts"
import { type LoadedRun, type Protocol, RunStore } from "../../engine/index.ts"
import { logPath } from "../../log/database.ts"
import { statusOf } from "../../log/owner.ts"
import { statusText } from "../../render/result.ts"
import { kindOf } from "../../render/view.ts"
import type { Option } from "./port.ts"

const POLL_MS = 100
const HISTORY_ROWS = 50

function toOption(run: LoadedRun): Required<Option> {
  const description = `${kindOf(run)} · ${statusText(run)} · ${timestamp(run.createdAt)}`
  return { value: run.id, title: oneLine(run.input.topic, 100), description }
}

/** Follows a project's log from outside the process that writes it. Every live panel draws from one. */
export class Feed {
  /** The newest run, or an older one that has been resumed. */
  live: LoadedRun | null = null
  /** A run that the user has opened from the history. */
  picked: LoadedRun | null = null
  fault: string | null = null
  #runs: RunStore | null = null
  #version = ""
  #newest: string | undefined
  #running = false
  #second = 0
  readonly #timer: Timer

  constructor(
    private readonly root: string,
    private readonly protocols: readonly Protocol[],
    private readonly onChange: () => void,
  ) {
    this.#poll()
    this.#timer = setInterval(() => this.#poll() && onChange(), POLL_MS)
  }

  get shown(): LoadedRun | null {
    return this.picked ?? this.live
  }

  /** Whether any run is going, which need not be the newest. */
  hasRunning(): boolean {
    if (this.live && statusOf(this.live) === "running") return true
    if (this.fault) return false
    return this.#runs?.readable(this.#runs.log.unfinished()).some((run) => statusOf(run) === "running") ?? false
  }

  pick(id: string | null): void {
    this.picked = id && this.#runs ? this.#runs.read(id) : null
    this.onChange()
  }

  /** The latest runs, or those that match `query`: by part of a recent topic, or by words anywhere. */
  history(query = ""): Required<Option>[] {
    const runs = this.#runs
    if (!runs) return []
    const recent = [...runs.readable(runs.log.ids(HISTORY_ROWS))]
      .map(toOption)
      .filter(({ title }) => title.toLowerCase().includes(query.trim().toLowerCase()))
    const found = (searchRuns(runs, query, HISTORY_ROWS) ?? []).map(toOption)
    return [...recent, ...found.filter(({ value }) => !recent.some((option) => option.value === value))]
  }

  close(): void {
    clearInterval(this.#timer)
    this.#runs?.[Symbol.dispose]()
  }

  /** Whether there is anything new to draw. */
  #poll(): boolean {
    const fault = this.fault
    try {
      this.#runs ??= existsSync(logPath(this.root)) ? new RunStore(this.root, this.protocols) : null
      const log = this.#runs?.log
      log?.reopenIfRemoved()
      const version = `${log?.reopenings} ${log?.version()}`
      // A running run's clock ticks, and its process may have died without a word.
      const second = this.#running ? Math.floor(Date.now() / 1000) : this.#second
      if (version === this.#version && second === this.#second) return false
      if (this.#runs && version !== this.#version) this.#catchUp(this.#runs)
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

  #catchUp(runs: RunStore): void {
    const { log } = runs
    const updated = (state: LoadedRun | null): LoadedRun | null => {
      if (!state || log.lastSeq(state.id) === 0) return null
      runs.catchUp(state)
      return state
    }
    this.live = updated(this.live)
    this.picked = updated(this.picked)
    const [newest] = log.ids(1)
    if (newest !== this.#newest || !this.live) this.live = runs.readable(log.ids(HISTORY_ROWS)).next().value ?? null
    this.#newest = newest

    const active = log.lastActive()
    if (!active || !this.live || active === this.live.id || statusOf(this.live) === "running") return
    const [resumed] = runs.readable([active])
    if (resumed && statusOf(resumed) === "running") this.live = resumed
  }
}
