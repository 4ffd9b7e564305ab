import { duration, oneLine } from "../base/text.ts"
import { roundsOf, type Turn } from "../log/fold.ts"
import { everySeat } from "../log/input.ts"
import { statusOf } from "../log/owner.ts"
import { spentOn } from "../log/usage.ts"
import { failureLabel } from "./failures.ts"
import { statusText } from "./result.ts"
import { attemptsOf, cost, modelName } from "./totals.ts"
import { kindOf, type ViewedRun } from "./view.ts"

/* What every live panel shows of a run. A state is always a word, so no panel tells by colour alone. */

export interface LiveView {
  /** Most important first, since a narrow terminal cuts the end. */
  status: string
  title: string
  topic: string
  round: string
  tally: string
  spent: string
  seats: { name: string; model: string; state: string; busy: boolean }[]
}

function describeSeatState({ protocol }: ViewedRun, turn: Turn | undefined, running: boolean): string {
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
      const said = describeSeatState(state, turn, running)
      const attempt = turn?.attempts.at(-1)
      return {
        name: oneLine(name),
        model: oneLine(modelName(attempt?.model ?? models[0])),
        state: oneLine(said),
        busy: said === "writing",
        isWaitingToRetry: running && !turn?.outcome && Boolean(attempt?.waitMs),
      }
    })
  const limit = state.protocol.roundLimit?.(input)
  const elapsed = state.activeMs + (running ? Math.max(0, now - (state.events.at(-1)?.at ?? now)) : 0)
  const title = `${kindOf(state)} ${statusText(state)}`
  const round = limit && roundsOf(state) ? `round ${roundsOf(state)} of ${limit}` : ""
  const tally = state.protocol.tally?.(state) ?? ""
  const spent = `${duration(running ? Math.floor(elapsed / 1000) * 1000 : elapsed).replace(".0 s", " s")} · cost ${cost(spentOn(attemptsOf(state).filter(({ endedAt }) => !running || endedAt)))}`
  const busy = seats.filter((seat) => seat.busy).map(({ name }) => name)
  const waiting = seats.filter((seat) => seat.isWaitingToRetry).map((seat) => `${seat.name}: ${seat.state}`)
  const status = [`moot: ${title}`, round, spent, ...waiting, busy.length && `${busy.join(", ")} writing`, tally]
    .filter(Boolean)
    .join(" · ")
  return { status, title, topic: oneLine(input.topic, 200), round, tally, spent, seats }
}
