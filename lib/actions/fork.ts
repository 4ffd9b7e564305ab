import * as v from "valibot"
import { isImported, type RunState, type Turn } from "../log/fold.ts"
import type { Input, Seat } from "../log/inputs.ts"
import { Log } from "../log/log.ts"
import { fields, list, text, whole } from "../rules/check.ts"
import { LIMITS } from "../rules/limits.ts"
import { Refusal, unknownChoice } from "../rules/refusal.ts"
import { claimFor } from "../run/claim.ts"
import { eventsKept, turnsKept } from "../run/fork.ts"
import { Journal } from "../run/journal.ts"
import { roundsOf } from "../views/result.ts"
import { action } from "./action.ts"
import { RunName } from "./calls.ts"
import { withFolder } from "./lab-folder.ts"
import { isSuperseded } from "./lab-plans.ts"
import { admitted, carryOut } from "./launch.ts"
import { FEATURE_OF, refuseOtherFlow } from "./resume.ts"
import { openVenue, type Venue } from "./venue.ts"

const Fork = fields({
  run: RunName,
  at: v.optional(text(LIMITS.labelChars)),
  rounds: v.optional(whole(1, LIMITS.reviewRounds)),
  seats: v.optional(
    list(v.pipe(v.string(), v.regex(/^[^=]+=.+$/, "expected name=provider/model")), LIMITS.seats + 1),
    [],
  ),
  note: v.optional(text(LIMITS.topicChars)),
})
type Fork = v.InferOutput<typeof Fork>

/** The new model's name for each seat that gets one. */
function reseatings({ seats, judge }: Input, given: readonly string[]): Map<string, string> {
  const names = [...seats, judge].map(({ name }) => name)
  return new Map(
    given.map((pair) => {
      const name = pair.slice(0, pair.indexOf("="))
      const seat =
        names.find((known) => known.toLowerCase() === name.toLowerCase()) ?? (name === "judge" ? judge.name : undefined)
      if (!seat) throw unknownChoice("seat", name, names)
      return [seat, pair.slice(name.length + 1)]
    }),
  )
}

/** Picks the first turns that the fork asks anew. The closing turns, which belong to no round, always are. */
function forkPoint(
  state: RunState,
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
  const restarts = note && !("rounds" in state.input)
  const firstNewRound = Math.min(atRound ?? (restarts && !at ? 1 : last + 1), (rounds ?? last) + 1)
  const onlyReseats = !at && !rounds && !note
  return ({ key, seat, round }) =>
    round === null || round >= firstNewRound || key === at || (onlyReseats && reseated.has(seat))
}

function withRounds(input: Input, { rounds, note }: Fork, kept: number): Input {
  switch (input.protocol) {
    case "discuss": {
      if (rounds && rounds > LIMITS.rounds) throw new Refusal(`A discussion has at most ${LIMITS.rounds} rounds.`)
      // The seats must hear a note, and a user who asks for more rounds must get one even after a consensus.
      const goesOn = note !== undefined || (rounds ?? 0) > kept
      const limit = rounds ?? Math.max(input.rounds, goesOn ? kept + 1 : 0)
      return { ...input, rounds: limit, minRounds: Math.min(limit, Math.max(input.minRounds, goesOn ? kept + 1 : 0)) }
    }
    case "refine": {
      const reopened = [...input.reopened.filter((round) => round <= kept + 1), ...(note ? [kept + 1] : [])]
      const limit = rounds ?? Math.max(input.rounds, note ? kept + 1 : 0)
      return { ...input, rounds: limit, reopened: reopened.filter((round) => round <= limit) }
    }
    default:
      if (rounds) throw new Refusal("This run has no rounds to add to.")
      return input
  }
}

function forkedInput(
  state: RunState,
  call: Fork,
  reseated: Map<string, string>,
  venue: Venue,
  keptRounds: number,
): Input {
  const { input, foreign } = state
  const mostRounds = input.protocol === "discuss" ? LIMITS.rounds : LIMITS.reviewRounds
  if (
    isImported(state) &&
    (input.seats.length > LIMITS.models || ("rounds" in input && (call.rounds ?? input.rounds) > mostRounds))
  ) {
    throw new Refusal(`Run ${state.id} has more seats or rounds than a run may have, so it only replays.`)
  }
  const reseat = (seat: Seat): Seat => {
    const name = reseated.get(seat.name)
    if (name) return { ...seat, ...venue.roster.named(name) }
    if (!foreign) return seat
    // Another person's file must not choose where this user's money and text go.
    const chosen = [...venue.roster.seats(), venue.roster.judge()]
    const own = chosen.find(({ models }) => models[0].id === seat.models[0].id)
    if (own) return { ...seat, ...own }
    throw new Refusal(
      `The imported seat ${seat.name} uses ${seat.models[0].id}, which is not among your models. Choose one with --seat ${seat.name}=provider/model.`,
    )
  }
  return {
    ...withRounds(input, call, keptRounds),
    seats: input.seats.map(reseat),
    judge: reseat(input.judge),
    notes: call.note ? [...input.notes, call.note] : input.notes,
    tools: foreign ? "never" : input.tools,
  }
}

export const fork = action(Fork, async (call, context) => {
  using log = new Log(context.project.root)
  const state = log.read(call.run)
  refuseOtherFlow(state)
  if ("plans" in state.input && state.input.plans.length && isSuperseded(context.project.root, state)) {
    throw new Refusal(
      `The plans have been revised since run ${state.id}, and a fork would put the older ones back. Fork the later run instead.`,
    )
  }
  const reseated = reseatings(state.input, call.seats)
  const kept = turnsKept(state, forkPoint(state, call, reseated))
  const venue = await openVenue(context, FEATURE_OF[state.input.protocol])
  const changed = admitted(forkedInput(state, call, reseated, venue, kept.at(-1)?.round ?? 0), venue)
  const input = state.foreign ? changed : withFolder(changed, venue)
  const forked = { type: "run.forked", from: state.id, input, ...claimFor(venue.host.chat) } as const
  return await carryOut(Journal.create(log, forked, eventsKept(state, kept)), venue)
})
