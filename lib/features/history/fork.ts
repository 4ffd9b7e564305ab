import { LIMITS } from "../../base/limits.ts"
import { Refusal, unknownChoice } from "../../base/refusal.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { launch } from "../../commands/launch.ts"
import type { LoadedRun, RunEnvironment } from "../../engine/index.ts"
import { forkRun, onOwnModels, openEnvironment, openRuns, refuseOtherFlow, turnsKept } from "../../engine/index.ts"
import type { Turn } from "../../log/fold.ts"
import { roundsOf } from "../../log/fold.ts"
import type { CommonInput, Seat } from "../../log/input.ts"
import { everySeat } from "../../log/input.ts"
import type { HistoryCall } from "./index.ts"

type Fork = HistoryCall<"fork">

/** The new model's name for each seat that gets one. */
function reseatings(input: CommonInput, given: readonly string[]): Map<string, string> {
  const names = everySeat(input).map(({ name }) => name)
  return new Map(
    given.map((pair) => {
      const name = pair.slice(0, pair.indexOf("="))
      const seat =
        names.find((known) => known.toLowerCase() === name.toLowerCase()) ??
        (name === "judge" ? input.judge.name : undefined)
      if (!seat) throw unknownChoice("seat", name, names)
      return [seat, pair.slice(name.length + 1)]
    }),
  )
}

/** Picks the first turns that the fork asks anew. The closing turns, which belong to no round, always are. */
function forkPoint(
  state: LoadedRun,
  { at, rounds, note }: Fork,
  reseated: Map<string, string>,
): (turn: Turn) => boolean {
  const last = roundsOf(state)
  const atRound = at && /^\d+$/.test(at) ? Number(at) : undefined
  if (at && (atRound === undefined ? !state.turns.has(at) : atRound < 1 || atRound > last)) {
    const numbers = Array.from({ length: last }, (_, index) => String(index + 1))
    throw unknownChoice("round or turn", at, [...numbers, ...state.turns.keys()])
  }
  // A protocol with no further round to give can only take in a note by starting over.
  const restarts = note && !state.protocol.withRounds
  const firstNewRound = Math.min(atRound ?? (restarts && !at ? 1 : last + 1), (rounds ?? last) + 1)
  const onlyReseats = !at && !rounds && !note
  return ({ key, seat, round }) =>
    round === null || round >= firstNewRound || key === at || (onlyReseats && reseated.has(seat))
}

function withRounds({ id, input, protocol, imported }: LoadedRun, call: Fork, kept: number): CommonInput {
  if (call.rounds && !protocol.withRounds) throw new Refusal("This run has no rounds to add to.")
  const changed = protocol.withRounds?.(input, call, kept) ?? input
  if (
    imported &&
    (everySeat(input).length > LIMITS.models || (protocol.roundLimit?.(changed) ?? 0) > LIMITS.reviewRounds)
  )
    throw new Refusal(`Run ${id} has more seats or rounds than a run may have, so it only replays.`)
  return changed
}

function forkedInput(
  state: LoadedRun,
  call: Fork,
  reseated: Map<string, string>,
  environment: RunEnvironment,
  keptRounds: number,
): CommonInput {
  const { input, foreign } = state
  const reseat = (seat: Seat): Seat => {
    const name = reseated.get(seat.name)
    if (name) return { ...seat, ...environment.roster.named(name) }
    if (!foreign) return seat
    const own = onOwnModels(environment.roster, seat)
    if (own) return own
    throw new Refusal(
      `The imported seat ${seat.name} uses ${seat.models[0].id}, which is not among your models. Choose one with --seat ${seat.name}=provider/model.`,
    )
  }
  // A seat that was never called in need not stop the fork of an imported run.
  const reseatStandby = (seat: Seat): Seat =>
    foreign && !reseated.has(seat.name)
      ? (onOwnModels(environment.roster, seat) ?? { ...seat, ...environment.roster.judge() })
      : reseat(seat)
  return {
    ...withRounds(state, call, keptRounds),
    seats: input.seats.map(reseat),
    standby: input.standby?.map(reseatStandby),
    judge: reseat(input.judge),
    researcher: input.researcher && reseat(input.researcher),
    chat: environment.context.runFlags?.noChat ? undefined : input.chat,
    notes: call.note ? [...input.notes, call.note] : input.notes,
    tools: foreign ? "never" : input.tools,
  }
}

export async function fork(call: Fork, context: Context): Promise<Reply> {
  using runs = await openRuns(context)
  const state = runs.read(call.run)
  refuseOtherFlow(state)
  state.protocol.checkFork?.(state, runs)
  const reseated = reseatings(state.input, call.seats)
  const kept = turnsKept(state, forkPoint(state, call, reseated))
  const environment = await openEnvironment(context, state.protocol.settings)
  const input = forkedInput(state, call, reseated, environment, kept.at(-1)?.round ?? 0)
  return await launch(context, environment, { ...state, input, recorded: kept }, () =>
    forkRun(environment, state, input, kept),
  )
}
