import { LIMITS } from "../../base/limits.ts"
import { Refusal, unknownChoice } from "../../base/refusal.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { launch } from "../../commands/launch.ts"
import type { LoadedRun, Roster } from "../../engine/index.ts"
import { forkRun, onOwnModels, openEnvironment, openRuns, refuseOtherFlow, turnsKept } from "../../engine/index.ts"
import { roundsOf, type Turn } from "../../log/fold.ts"
import { type CommonInput, everySeat, type Seat } from "../../log/input.ts"
import type { HistoryCall } from "./index.ts"

type Fork = HistoryCall<"fork">

/** The new model's name for each seat that gets one. */
type Reseated = Map<string, string>

function readSeatFlag(input: CommonInput, pair: string): [seat: string, model: string] {
  const names = everySeat(input).map(({ name }) => name)
  const name = pair.slice(0, pair.indexOf("="))
  const seat =
    names.find((known) => known.toLowerCase() === name.toLowerCase()) ??
    (name === "judge" ? input.judge.name : undefined)
  if (!seat) throw unknownChoice("seat", name, names)
  return [seat, pair.slice(name.length + 1)]
}

/** Picks the first turns that the fork asks anew. It always picks the closing turns, which belong to no round. */
function pickNewTurns(state: LoadedRun, { at, rounds, note }: Fork, reseated: Reseated): (turn: Turn) => boolean {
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

function changeRounds({ id, input, protocol, imported }: LoadedRun, call: Fork, kept: number): CommonInput {
  if (call.rounds && !protocol.withRounds) throw new Refusal("This run has no rounds to add to.")
  const changed = protocol.withRounds?.(input, call, kept) ?? input
  const isOverLimits =
    everySeat(input).length > LIMITS.models || (protocol.roundLimit?.(changed) ?? 0) > LIMITS.reviewRounds
  if (imported && isOverLimits)
    throw new Refusal(`Run ${id} has more seats or rounds than a run may have, so it only replays.`)
  return changed
}

function reseatAll({ input, foreign }: LoadedRun, reseated: Reseated, roster: Roster): Partial<CommonInput> {
  const reseat = (seat: Seat): Seat => {
    const name = reseated.get(seat.name)
    if (name) return { ...seat, ...roster.named(name) }
    const own = foreign ? onOwnModels(roster, seat) : seat
    if (own) return own
    // A seat that was never called in need not stop the fork of an imported run.
    if (input.standby?.includes(seat)) return { ...seat, ...roster.judge() }
    throw new Refusal(
      `The imported seat ${seat.name} uses ${seat.models[0].id}, which is not among your models. Choose one with --seat ${seat.name}=provider/model.`,
    )
  }
  return {
    seats: input.seats.map(reseat),
    standby: input.standby?.map(reseat),
    judge: reseat(input.judge),
    researcher: input.researcher && reseat(input.researcher),
  }
}

export async function fork(call: Fork, context: Context): Promise<Reply> {
  using runs = await openRuns(context)
  const state = runs.read(call.run)
  refuseOtherFlow(state)
  if (state.input.prove && context.isModelsShell)
    throw new Refusal(`Run ${state.id} runs code, so only the user can fork it, with \`/moot fork\`.`)
  state.protocol.checkFork?.(state, runs)
  const reseated = new Map(call.seats.map((pair) => readSeatFlag(state.input, pair)))
  const kept = turnsKept(state, pickNewTurns(state, call, reseated))
  const environment = await openEnvironment(context, state.protocol.settings)
  const input: CommonInput = {
    ...changeRounds(state, call, kept.at(-1)?.round ?? 0),
    ...reseatAll(state, reseated, environment.roster),
    chat: context.runFlags?.noChat ? undefined : state.input.chat,
    notes: call.note ? [...state.input.notes, call.note] : state.input.notes,
    ...(state.foreign && { tools: "never" as const, prove: undefined }),
  }
  const intent = { ...state, input, recorded: kept }
  return await launch(environment, intent, () => forkRun(environment, state, input, kept))
}
