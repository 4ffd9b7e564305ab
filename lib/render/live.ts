import { duration, oneLine, timestamp } from "../base/text.ts"
import type { Turn } from "../log/fold.ts"
import { roundsOf } from "../log/fold.ts"
import { everySeat } from "../log/input.ts"
import { statusOf } from "../log/owner.ts"
import { spentOn } from "../log/usage.ts"
import { failureLabel } from "./failures.ts"
import { statusText } from "./result.ts"
import { timelineEntry } from "./timeline.ts"
import { attemptsOf, cost, modelName } from "./totals.ts"
import type { ViewedRun } from "./view.ts"
import { kindOf } from "./view.ts"

/* What every live panel shows of a run. A state is always a word, so no panel tells by colour alone. */

export interface SeatView {
  name: string
  model: string
  state: string
  busy: boolean
  /** It sits out a wait before it tries again. */
  isWaiting: boolean
}

export interface LiveView {
  /** Most important first, since a narrow terminal cuts the end. */
  status: string
  title: string
  topic: string
  round: string
  tally: string
  spent: string
  seats: SeatView[]
}

function stateOf({ protocol }: ViewedRun, turn: Turn | undefined, running: boolean): string {
  const { outcome, attempts = [] } = turn ?? {}
  if (outcome)
    return outcome.ok
      ? (outcome.reading && protocol.describeReading?.(outcome.reading)) || "done"
      : `failed: ${failureLabel(outcome.failure)}`
  const { failure, waitMs } = attempts.at(-1) ?? {}
  if (failure && waitMs && running) return `${failureLabel(failure)}, waiting ${duration(waitMs)}`
  if (failure && failure.kind !== "cancelled") return failureLabel(failure)
  return turn ? (running ? "writing" : "stopped") : "waiting"
}

export function liveView(state: ViewedRun, now: number): LiveView {
  const { input } = state
  const running = statusOf(state) === "running"
  const latest = new Map([...state.turns.values()].map((turn) => [turn.seat, turn]))
  const seats = everySeat(input)
    .filter((seat) => latest.has(seat.name) || !input.standby?.includes(seat))
    .map(({ name, models }) => {
      const turn = latest.get(name)
      const said = stateOf(state, turn, running)
      return {
        name: oneLine(name),
        model: oneLine(modelName(turn?.attempts.at(-1)?.model ?? models[0])),
        state: oneLine(said),
        busy: said === "writing",
        isWaiting: running && !turn?.outcome && Boolean(turn?.attempts.at(-1)?.waitMs),
      }
    })
  const limit = state.protocol.roundLimit?.(input)
  const elapsed = state.activeMs + (running ? Math.max(0, now - (state.events.at(-1)?.at ?? now)) : 0)
  const title = `${kindOf(state)} ${statusText(state)}`
  const round = limit && roundsOf(state) ? `round ${roundsOf(state)} of ${limit}` : ""
  const tally = state.protocol.tally?.(state) ?? ""
  const spent = `${duration(running ? Math.floor(elapsed / 1000) * 1000 : elapsed).replace(".0 s", " s")} · cost ${cost(spentOn(attemptsOf(state).filter(({ endedAt }) => !running || endedAt)))}`
  const busy = seats.filter((seat) => seat.busy).map(({ name }) => name)
  const waiting = seats.filter((seat) => seat.isWaiting).map((seat) => `${seat.name}: ${seat.state}`)
  const status = [`moot: ${title}`, round, spent, ...waiting, busy.length && `${busy.join(", ")} writing`, tally]
    .filter(Boolean)
    .join(" · ")
  return { status, title, topic: oneLine(input.topic, 200), round, tally, spent, seats }
}

export interface HistoryRow {
  id: string
  topic: string
  caption: string
}

export function historyRow(state: ViewedRun): HistoryRow {
  return {
    id: state.id,
    topic: oneLine(state.input.topic, 100),
    caption: `${kindOf(state)} · ${statusText(state)} · ${timestamp(state.createdAt)}`,
  }
}

export interface Passage {
  title: string
  /** Only a turn has one. */
  detail: string
  /** A model's or the user's markdown, as it came. */
  prose: string
}

/** The transcript from the event after `after` on. */
export function transcriptOf(state: ViewedRun, after = 0): Passage[] {
  return state.events.slice(after).flatMap((event) => {
    const entry = timelineEntry(state, event)
    return entry ? [{ title: oneLine(entry.title), detail: oneLine(entry.detail ?? ""), prose: entry.text }] : []
  })
}
