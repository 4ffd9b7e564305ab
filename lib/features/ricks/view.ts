import { createTwoFilesPatch, OMIT_HEADERS } from "diff"
import { duration, words } from "../../base/text.ts"
import { decisionsOf, type RunState, roundsOf, type Turn } from "../../log/fold.ts"
import { PROPOSAL } from "../../render/adr.ts"
import { type Block, code, heading, line, prose, section, table } from "../../render/blocks.ts"
import { failureLabel } from "../../render/failures.ts"
import { describeSeatModels, seatAndModel } from "../../render/totals.ts"
import type { Mark, RunView } from "../../render/view.ts"
import { ricksLead } from "./lead.ts"
import { MAX_EDITS } from "./revision.ts"
import type { Ricks } from "./schema.ts"
import { getApproval, getPlan, listObjections, openObjections, planTurns } from "./turns.ts"

function describeOutput(turn: Turn<Ricks>): string {
  const approval = getApproval(turn)
  if (approval) return approval.approved ? "YES" : approval.plan ? "revision" : "objection"
  if (!turn.outcome) return "no answer yet"
  if (!turn.outcome.ok) return `error: ${failureLabel(turn.outcome.failure)}`
  return turn.phase === "review" ? "unreadable" : turn.phase
}

/** The keys stand in the order of the columns in the table of reviewers. */
function reviewerStats(state: RunState<Ricks>): Record<string, string | number>[] {
  return state.input.seats.map(({ name }) => {
    const turns = [...state.turns.values()].filter(({ seat }) => seat === name)
    const failures = turns.flatMap(({ attempts }) => attempts.flatMap(({ failure }) => failure ?? []))
    return {
      seat: name,
      model: describeSeatModels(state, name),
      approvals: turns.filter((turn) => getApproval(turn)?.approved).length,
      revisions: turns.filter((turn) => getApproval(turn)?.approved === false).length,
      errors: failures.filter(({ kind }) => kind !== "cancelled").length,
    }
  })
}

function roundsTable(state: RunState<Ricks>): Block {
  const rows = [...state.turns.values()].map((turn) => {
    const at = (turn.attempts.at(-1)?.endedAt ?? state.createdAt) - state.createdAt
    const model = turn.outcome?.ok ? turn.outcome.model.id : (turn.attempts.at(-1)?.model.id ?? "")
    return [at > 0 ? duration(at) : "", turn.round ?? "", `${turn.seat} (${model})`, describeOutput(turn)]
  })
  return table(["At", "Round", "Seat", "Output"], rows)
}

function objectionBlocks(state: RunState<Ricks>): Block[] {
  return openObjections(state).flatMap(({ seat, reason }) => [line(`${seatAndModel(state, seat)}:`), prose(reason)])
}

/** The reasons of the objections that are not open any more. */
function reasonBlocks(state: RunState<Ricks>): Block[] {
  const open = state.ending?.outcome === "split" ? roundsOf(state) : null
  return listObjections(state)
    .filter(({ round, reason }) => reason && round !== open)
    .flatMap(({ seat, round, reason }) => [line(`Round ${round}, ${seatAndModel(state, seat)}:`), prose(reason)])
}

function ricksBlocks(state: RunState<Ricks>, brief: boolean): Block[] {
  const hidesRounds = brief && state.input.hideRounds
  const plan = state.ending ? null : getPlan(state, planTurns(state).at(-1)?.key)
  const stats = reviewerStats(state).map((row) => Object.values(row))
  return [
    ...(plan ? section("Latest plan", prose(plan)) : []),
    ...section("Open objections", ...objectionBlocks(state)),
    ...(hidesRounds ? [] : section("What was revised, and why", ...reasonBlocks(state))),
    ...section("Reviewers", table(["Seat", "Model", "Approvals", "Revisions", "Errors"], stats)),
    ...(hidesRounds ? [] : section("Timeline of the rounds", roundsTable(state))),
  ]
}

/** Each version of the plan, as a diff against the text that its author was shown. */
function revisionBlocks(state: RunState<Ricks>): Block[] {
  const [draft, ...later] = planTurns(state)
  const passes = decisionsOf(state, "pass")
  const blocks = later.flatMap((turn, index) => {
    const roundStart = passes.find(({ round }) => round + 1 === turn.round)?.plan ?? draft?.key
    const previous = later[index - 1]
    const base = state.input.order === "sequential" && previous?.round === turn.round ? previous.key : roundStart
    const patch = createTwoFilesPatch("", "", `${getPlan(state, base)}\n`, `${getPlan(state, turn.key)}\n`, "", "", {
      maxEditLength: MAX_EDITS,
      headerOptions: OMIT_HEADERS,
    })
    const reason = getApproval(turn)?.reason
    return [
      heading(3, `Round ${turn.round}: ${turn.seat}`),
      ...(reason ? [prose(reason)] : []),
      patch === undefined ? line("Rewritten almost whole. The timeline has the text.") : code("diff", patch),
    ]
  })
  return section("Revisions", ...blocks)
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

function pickMark(turns: readonly Turn<Ricks>[]): keyof typeof MARKS {
  const approval = turns.map(getApproval).findLast(Boolean)
  if (approval) return approval.approved ? "yes" : "revise"
  return turns.length ? "failed" : "unasked"
}

/** Every reviewer has a mark in every round. */
function markVotes(state: RunState<Ricks>): ReturnType<NonNullable<RunView["votes"]>> {
  const ended = [...state.turns.values()].filter(({ outcome }) => outcome)
  const byPlace = Map.groupBy(ended, ({ seat, round }) => `${round}/${seat}`)
  const marks = decisionsOf(state, "pass").flatMap(({ round }) =>
    state.input.seats.map(({ name }): Mark => {
      const turns = byPlace.get(`${round}/${name}`) ?? []
      const { mark, colour } = MARKS[pickMark(turns)]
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
  details: revisionBlocks,
  verdict: (state) => getPlan(state, state.ending?.result),
  json: (state) => ({ reviewers: reviewerStats(state), objections: openObjections(state) }),
  roundLimit: ({ rounds }) => rounds,
  describeReading: ({ approved, plan }) => (approved ? "YES" : plan ? "revises" : "objects"),
  describeDecision: ({ round, approved, stop }) =>
    `After round ${round}: written or approved by ${approved.join(", ") || "nobody yet"}${stop ? `. Stop: ${words(stop)}` : ""}`,
  votes: markVotes,
  record: (state) => ({
    ...PROPOSAL,
    ...(state.ending?.outcome === "consensus" && {
      outcome: 'Chosen option: "The answer below", because every remaining reviewer wrote or approved it.',
    }),
    dissent: objectionBlocks(state),
  }),
}
