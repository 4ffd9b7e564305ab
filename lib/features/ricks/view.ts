import { LIMITS } from "../../base/limits.ts"
import { duration, oneLine, plural, words } from "../../base/text.ts"
import type { RunState, Turn } from "../../log/fold.ts"
import { decisionsOf, textOf } from "../../log/fold.ts"
import { PROPOSAL } from "../../render/adr.ts"
import type { Block } from "../../render/blocks.ts"
import { bullets, line, prose, section, table } from "../../render/blocks.ts"
import { modelsOf } from "../../render/totals.ts"
import type { Mark, RunView } from "../../render/view.ts"
import type { Approval, Ricks, RicksInput } from "./schema.ts"

const MORE_ROUNDS = 5

export function approvalOf({ outcome }: Turn<Ricks>): Approval | null {
  return outcome?.ok ? outcome.reading : null
}

/** The plan that a turn wrote: a draft, or a reviewer's revision. */
export function planOf(state: RunState<Ricks>, key: string | null | undefined): string | null {
  const turn = state.turns.get(key ?? "")
  return (turn && approvalOf(turn)?.plan) || textOf(state, key)
}

/** The turns that wrote a version of the plan, in order. */
export function planTurns(state: RunState<Ricks>): Turn<Ricks>[] {
  return [...state.turns.values()].filter(
    (turn) => approvalOf(turn)?.plan || (turn.seat === state.input.judge.name && turn.outcome?.ok),
  )
}

function outputOf(turn: Turn<Ricks>): string {
  const approval = approvalOf(turn)
  if (approval) return approval.approved ? "YES" : approval.plan ? "revision" : "objection"
  if (!turn.outcome) return "no answer yet"
  if (!turn.outcome.ok) return `error: ${words(turn.outcome.failure.kind)}`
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

/** The last round's objections. No reviewer has confirmed that they are met. */
function openObjections(state: RunState<Ricks>): { seat: string; reason: string }[] {
  const last = decisionsOf(state, "pass").at(-1)
  if (state.ending?.outcome !== "split" || !last) return []
  return [...state.turns.values()].flatMap((turn) => {
    const approval = approvalOf(turn)
    return turn.round === last.round && approval?.approved === false
      ? [{ seat: turn.seat, reason: approval.reason }]
      : []
  })
}

function summary(state: RunState<Ricks>, input: RicksInput): string[] {
  const last = decisionsOf(state, "pass").at(-1)
  if (!last || !state.ending) return []
  const more =
    input.rounds < LIMITS.reviewRounds
      ? `--rounds ${Math.min(input.rounds + MORE_ROUNDS, LIMITS.reviewRounds)}`
      : '--note "Go on"'
  return [
    `Task: ${oneLine(input.topic, 200)}`,
    `${last.approved.length} of ${plural(input.seats.length, "reviewer")} approved this very text, in ${plural(last.round, "round")}.`,
    ...last.dropped.map((seat) => `${seat} (${modelsOf(state, seat)}) was dropped, and has no part in the result.`),
    ...(last.stop === "round_limit" ? [`No consensus yet. Continue with \`/moot fork ${state.id} ${more}\`.`] : []),
    ...(last.stop === "cycle"
      ? [`A revision went back to an earlier text. Settle it with \`/moot fork ${state.id} --note "your decision"\`.`]
      : []),
  ]
}

function roundsTable(state: RunState<Ricks>): Block {
  const rows = [...state.turns.values()].map((turn) => {
    const at = (turn.attempts.at(-1)?.endedAt ?? state.createdAt) - state.createdAt
    const model = turn.outcome?.ok ? turn.outcome.model.id : (turn.attempts.at(-1)?.model.id ?? "")
    return [
      at > 0 ? duration(at) : "",
      turn.round ?? "",
      `${turn.seat} (${model})`,
      outputOf(turn),
      oneLine(approvalOf(turn)?.reason ?? "", 300),
    ]
  })
  return table(["At", "Round", "Seat", "Output", "Reason"], rows)
}

function ricksBlocks(state: RunState<Ricks>, brief: boolean): Block[] {
  const { input } = state
  const plan = planOf(state, state.ending?.result ?? planTurns(state).at(-1)?.key)
  const stats = reviewerStats(state).map(({ seat, model, approvals, revisions, errors }) => [
    seat,
    model,
    approvals,
    revisions,
    errors,
  ])
  return [
    ...(plan ? section(state.ending?.outcome === "consensus" ? "Final answer" : "Latest plan", prose(plan)) : []),
    ...section("Summary", bullets(summary(state, input))),
    ...section(
      "Open objections",
      ...openObjections(state).flatMap(({ seat, reason }) => [
        line(`${seat} (${modelsOf(state, seat)}):`),
        prose(reason),
      ]),
    ),
    ...section("Reviewers", table(["Seat", "Model", "Approvals", "Revisions", "Errors"], stats)),
    ...(brief && input.hideRounds ? [] : section("Timeline of the rounds", roundsTable(state))),
  ]
}

function marksOf(state: RunState<Ricks>): Mark[] {
  return [...state.turns.values()].flatMap((turn): Mark[] => {
    const { approved } = approvalOf(turn) ?? {}
    if (approved === undefined) return []
    return [
      {
        turn: turn.key,
        seat: turn.seat,
        round: turn.round ?? 0,
        text: approved ? "YES" : "revise",
        colour: approved ? 0 : 1,
      },
    ]
  })
}

export const ricksView: RunView<Ricks> = {
  kind: () => "ricks",
  blocks: ricksBlocks,
  verdict: (state) => planOf(state, state.ending?.result),
  json: (state) => ({ reviewers: reviewerStats(state), objections: openObjections(state) }),
  roundLimit: ({ rounds }) => rounds,
  describeReading: ({ approved, plan }) => (approved ? "YES" : plan ? "revises" : "objects"),
  describeDecision: ({ round, approved, stop }) =>
    `After round ${round}: YES from ${approved.join(", ") || "nobody yet"}${stop ? `. Stop: ${words(stop)}` : ""}`,
  votes: (state) => ({ marks: marksOf(state), legend: [] }),
  record: (state) => ({
    ...PROPOSAL,
    ...(state.ending?.outcome === "consensus" && {
      outcome: 'Chosen option: "The answer below", because every remaining reviewer approved it.',
    }),
    dissent: openObjections(state).map(({ seat, reason }) => `${seat} (${modelsOf(state, seat)}): ${reason}`),
  }),
}
