import { duration, words } from "../../base/text.ts"
import type { RunState, Turn } from "../../log/fold.ts"
import { decisionsOf, roundsOf } from "../../log/fold.ts"
import { PROPOSAL } from "../../render/adr.ts"
import type { Block } from "../../render/blocks.ts"
import { line, prose, section, table } from "../../render/blocks.ts"
import { failureLabel } from "../../render/failures.ts"
import { modelsOf, seatAndModel } from "../../render/totals.ts"
import type { Mark, RunView } from "../../render/view.ts"
import { ricksLead } from "./lead.ts"
import type { Ricks } from "./schema.ts"
import { approvalOf, openObjections, planOf, planTurns } from "./turns.ts"

function outputOf(turn: Turn<Ricks>): string {
  const approval = approvalOf(turn)
  if (approval) return approval.approved ? "YES" : approval.plan ? "revision" : "objection"
  if (!turn.outcome) return "no answer yet"
  if (!turn.outcome.ok) return `error: ${failureLabel(turn.outcome.failure)}`
  return turn.phase === "review" ? "unreadable" : turn.phase
}

function reviewerStats(
  state: RunState<Ricks>,
): { seat: string; model: string; approvals: number; revisions: number; errors: number }[] {
  const bySeat = Map.groupBy(state.turns.values(), ({ seat }) => seat)
  return state.input.seats.map(({ name }) => {
    const turns = bySeat.get(name) ?? []
    return {
      seat: name,
      model: modelsOf(state, name),
      approvals: turns.filter((turn) => approvalOf(turn)?.approved).length,
      revisions: turns.filter((turn) => approvalOf(turn)?.approved === false).length,
      errors: turns.flatMap(({ attempts }) => attempts).filter(({ failure }) => failure && failure.kind !== "cancelled")
        .length,
    }
  })
}

function roundsTable(state: RunState<Ricks>): Block {
  const rows = [...state.turns.values()].map((turn) => {
    const at = (turn.attempts.at(-1)?.endedAt ?? state.createdAt) - state.createdAt
    const model = turn.outcome?.ok ? turn.outcome.model.id : (turn.attempts.at(-1)?.model.id ?? "")
    return [at > 0 ? duration(at) : "", turn.round ?? "", `${turn.seat} (${model})`, outputOf(turn)]
  })
  return table(["At", "Round", "Seat", "Output"], rows)
}

function objectionBlocks(state: RunState<Ricks>): Block[] {
  return openObjections(state).flatMap(({ seat, reason }) => [line(`${seatAndModel(state, seat)}:`), prose(reason)])
}

/** The reasons of the objections that are not open any more. */
function reasonBlocks(state: RunState<Ricks>): Block[] {
  const open = state.ending?.outcome === "split" ? roundsOf(state) : null
  return [...state.turns.values()].flatMap((turn) => {
    const approval = approvalOf(turn)
    if (!approval?.reason || approval.approved || turn.round === open) return []
    return [line(`Round ${turn.round}, ${seatAndModel(state, turn.seat)}:`), prose(approval.reason)]
  })
}

function ricksBlocks(state: RunState<Ricks>, brief: boolean): Block[] {
  const hidesRounds = brief && state.input.hideRounds
  const plan = state.ending ? null : planOf(state, planTurns(state).at(-1)?.key)
  const stats = reviewerStats(state).map(({ seat, model, approvals, revisions, errors }) => [
    seat,
    model,
    approvals,
    revisions,
    errors,
  ])
  return [
    ...(plan ? section("Latest plan", prose(plan)) : []),
    ...section("Open objections", ...objectionBlocks(state)),
    ...(hidesRounds ? [] : section("What was revised, and why", ...reasonBlocks(state))),
    ...section("Reviewers", table(["Seat", "Model", "Approvals", "Revisions", "Errors"], stats)),
    ...(hidesRounds ? [] : section("Timeline of the rounds", roundsTable(state))),
  ]
}

const MARKS = {
  yes: { mark: "YES", colour: 0, text: "It approved the text as it then stood." },
  revise: { mark: "revise", colour: 1, text: "It objected, and the text was changed." },
  failed: { mark: "failed", colour: null, text: "It gave no answer that could be read, and was dropped." },
  unasked: {
    mark: "–",
    colour: null,
    text: "It was not asked: it had written or approved this very text, it had been dropped, or the run had ended.",
  },
}

function markOf(turns: readonly Turn<Ricks>[]): keyof typeof MARKS {
  const approval = turns.map(approvalOf).findLast(Boolean)
  if (approval) return approval.approved ? "yes" : "revise"
  return turns.length ? "failed" : "unasked"
}

/** Every reviewer has a mark in every round. */
function votesOf(state: RunState<Ricks>): ReturnType<NonNullable<RunView["votes"]>> {
  const ended = [...state.turns.values()].filter(({ outcome }) => outcome)
  const byPlace = Map.groupBy(ended, ({ seat, round }) => `${round}/${seat}`)
  const marks = decisionsOf(state, "pass").flatMap(({ round }) =>
    state.input.seats.map(({ name }): Mark => {
      const turns = byPlace.get(`${round}/${name}`) ?? []
      const { mark, colour } = MARKS[markOf(turns)]
      const turn = turns.at(-1) ?? ended.findLast((each) => each.round === round)
      return { turn: turn?.key ?? "", seat: name, round, text: mark, colour }
    }),
  )
  return { marks, legend: Object.values(MARKS).filter(({ mark }) => marks.some(({ text }) => text === mark)) }
}

export const ricksView: RunView<Ricks> = {
  kind: () => "ricks",
  lead: ricksLead,
  blocks: ricksBlocks,
  verdict: (state) => planOf(state, state.ending?.result),
  json: (state) => ({ reviewers: reviewerStats(state), objections: openObjections(state) }),
  roundLimit: ({ rounds }) => rounds,
  describeReading: ({ approved, plan }) => (approved ? "YES" : plan ? "revises" : "objects"),
  describeDecision: ({ round, approved, stop }) =>
    `After round ${round}: YES from ${approved.join(", ") || "nobody yet"}${stop ? `. Stop: ${words(stop)}` : ""}`,
  votes: votesOf,
  record: (state) => ({
    ...PROPOSAL,
    ...(state.ending?.outcome === "consensus" && {
      outcome: 'Chosen option: "The answer below", because every remaining reviewer approved it.',
    }),
    dissent: objectionBlocks(state),
  }),
}
