import { decisionsOf, type RunState, type Turn, textOf } from "../log/fold.ts"
import type { RefineInput } from "../log/inputs.ts"
import { isKind } from "../log/readings.ts"
import type { Approval } from "../rules/approval.ts"
import { LIMITS } from "../rules/limits.ts"
import { type Block, bullets, line, prose, section, table } from "./blocks.ts"
import { modelsOf } from "./stats.ts"
import { duration, oneLine, plural, words } from "./text.ts"

const MORE_ROUNDS = 5

export function approvalOf({ outcome }: Turn): Approval | null {
  return outcome?.ok && isKind(outcome.reading, "approval") ? outcome.reading : null
}

/** The turns that wrote a version of the plan, in order. */
export function planTurns(state: RunState): Turn[] {
  return [...state.turns.values()].filter(
    (turn) => approvalOf(turn)?.plan || (turn.seat === state.input.judge.name && turn.outcome?.ok),
  )
}

function outputOf(turn: Turn): string {
  const approval = approvalOf(turn)
  if (approval) return approval.approved ? "YES" : approval.plan ? "revision" : "objection"
  if (!turn.outcome) return "no answer yet"
  if (!turn.outcome.ok) return `error: ${words(turn.outcome.failure.kind)}`
  return turn.phase === "review" ? "unreadable" : turn.phase
}

export function reviewerStats(
  state: RunState,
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
export function openObjections(state: RunState): { seat: string; reason: string }[] {
  const last = decisionsOf(state, "pass").at(-1)
  if (state.ending?.outcome !== "split" || !last) return []
  return [...state.turns.values()].flatMap((turn) => {
    const approval = approvalOf(turn)
    return turn.round === last.round && approval?.approved === false
      ? [{ seat: turn.seat, reason: approval.reason }]
      : []
  })
}

function summary(state: RunState, input: RefineInput): string[] {
  const last = decisionsOf(state, "pass").at(-1)
  if (!last || !state.ending) return []
  const more =
    input.rounds < LIMITS.reviewRounds
      ? `--rounds ${Math.min(input.rounds + MORE_ROUNDS, LIMITS.reviewRounds)}`
      : '--note "Go on"'
  return [
    `Task: ${oneLine(input.topic, 200)}`,
    `${last.approved.length} of ${plural(input.seats.length, "reviewer")} said YES to this very text, in ${plural(last.round, "round")}.`,
    ...last.dropped.map((seat) => `${seat} (${modelsOf(state, seat)}) was dropped, and has no part in the result.`),
    ...(last.stop === "round_limit" ? [`No consensus yet. Continue with \`/moot fork ${state.id} ${more}\`.`] : []),
    ...(last.stop === "cycle"
      ? [`A revision went back to an earlier text. Settle it with \`/moot fork ${state.id} --note "your decision"\`.`]
      : []),
  ]
}

function roundsTable(state: RunState): Block {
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

export function refinementBlocks(state: RunState, input: RefineInput, brief: boolean): Block[] {
  const plan = textOf(state, state.ending?.result ?? planTurns(state).at(-1)?.key)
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
