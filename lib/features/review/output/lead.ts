import { firstFew, oneLine, plural, words } from "../../../base/text.ts"
import type { RunState } from "../../../log/fold.ts"
import { decisionsOf } from "../../../log/fold.ts"
import { line, linkTo, table } from "../../../render/blocks.ts"
import { followupHint, withReason } from "../../../render/lead.ts"
import { seatAndModel } from "../../../render/totals.ts"
import type { Lead } from "../../../render/view.ts"
import { labelReader } from "../../../replies/markers.ts"
import type { CheckedIssue } from "../findings/result.ts"
import { checkedIssues, isIncomplete, placeOf } from "../findings/result.ts"
import { stands } from "../findings/verdict.ts"
import type { Review } from "../schema.ts"

const FINDINGS_SHOWN = 5
const TITLE_CHARS = 100

function sinceLine({ input: { later } }: RunState<Review>, issues: readonly CheckedIssue[]): string[] {
  if (!later) return []
  if (later.isUnchanged) return [`Nothing has changed since review ${later.after}, so no model was called.`]
  const count = (status: CheckedIssue["status"]): number =>
    issues.filter((issue) => issue.status === status && (status === "fixed" || stands(issue))).length
  const edits = `the edits to ${plural(later.delta.length, "file")}`
  return [
    `Since review ${later.after}, the reviewers read ${edits}: ${count("new")} new, ${count("open")} still open, ${count("fixed")} fixed.`,
  ]
}

export function verdictLine(state: RunState<Review>): string {
  const { input } = state
  const issues = checkedIssues(state)
  const blocking = issues.filter(({ blocks }) => blocks).map(({ number }) => number)
  const standing = issues.filter(stands).length
  const dismissed = issues.filter((issue) => issue.state === "dismissed").length
  const covers = input.covers ? `, ${input.covers}` : input.base ? ` since ${input.base}` : ""
  const parts = [...state.turns.values()].filter(({ phase }) => phase === "review").length > input.seats.length
  return [
    `${words(state.ending?.outcome ?? "").replace(/^./, (first) => first.toUpperCase())}.`,
    blocking.length
      ? `Blocking: ${blocking.length > 1 ? "findings" : "finding"} ${blocking.join(", ")}.`
      : `${plural(standing, "finding")} standing, none blocking.`,
    ...(dismissed ? [`${dismissed} dismissed.`] : []),
    `Reviewed: ${plural(input.changes.length, "file")}${covers}${parts ? ", split into parts to fit" : ""}.`,
    ...sinceLine(state, issues),
    ...(isIncomplete(state) ? ["The review is incomplete."] : []),
    ...(decisionsOf(state, "checks")[0]?.unread ? ["Not every reviewer gave a review that could be read whole."] : []),
  ].join(" ")
}

const GROUNDS = {
  corroborated: "raised by two models",
  confirmed: "confirmed by a check",
  unchecked: "not settled by a check",
}

function firmness(state: RunState<Review>, blocking: readonly CheckedIssue[]): string[] {
  const { seats, later } = state.input
  const reviews = [...state.turns.values()].filter(({ phase }) => phase === "review")
  const asked = Map.groupBy(reviews, ({ seat }) => seat)
  const answered = [...asked.values()].filter((turns) => turns.every(({ outcome }) => outcome?.ok)).length
  const grounds = Object.entries(GROUNDS).flatMap(([key, ground]) => {
    const count = blocking.filter((issue) => issue.state === key).length
    return count ? [`${count} ${ground}`] : []
  })
  return [
    asked.size || !later
      ? `${answered} of ${plural(seats.length, "reviewer")} answered.`
      : `It rests on review ${later.after}.`,
    ...(grounds.length ? [`Blocking findings: ${grounds.join(", ")}.`] : []),
  ]
}

/** A checker that refuted a finding, and the reviewers that raised nothing that blocks while others did. */
function dissent(state: RunState<Review>, issues: readonly CheckedIssue[]): string[] {
  const refutations = issues.flatMap(({ number, state: ruled, checker, evidence, members: [{ seat }] }) =>
    ruled === "refuted" && checker
      ? [withReason(`${seatAndModel(state, checker)} refuted finding ${number}, by ${seat}`, reasonIn(evidence))]
      : [],
  )
  const blocking = issues.filter(({ blocks }) => blocks)
  const agreeing = new Set(blocking.flatMap(({ checker, members }) => [checker, ...members.map(({ seat }) => seat)]))
  const reviewed = [...state.turns.values()].filter(
    ({ phase, outcome }) => phase === "review" && outcome?.ok && outcome.reading,
  )
  const silent = [...new Set(reviewed.map(({ seat }) => seat))].filter((seat) => !agreeing.has(seat))
  const isSplit = blocking.length > 0 && silent.length > 0 && !state.input.later
  return [
    ...refutations,
    ...(isSplit ? [`${firstFew(silent, FINDINGS_SHOWN)} raised none of the blocking findings.`] : []),
  ]
}

const labelIn = labelReader(["EVIDENCE", "SEVERITY", "CHECK"])

/** A check's evidence, without its labels and its ruling. */
function reasonIn(check: string | null): string {
  const lines = (check ?? "").split("\n").map((text) => {
    const labelled = labelIn(text)
    if (!labelled) return text
    return labelled.label === "EVIDENCE" ? labelled.value : ""
  })
  return lines.join("\n")
}

function nextStep(state: RunState<Review>, isBlocked: boolean): string {
  if (isBlocked) return "Mend them and review again, or set a false one aside with `moot dismiss <n> <reason>`."
  return isIncomplete(state)
    ? "Check by hand what was not read, or mend its cause and review again."
    : followupHint(state)
}

export function reviewLead(state: RunState<Review>): Lead {
  const issues = checkedIssues(state)
  const blocking = issues.filter(({ blocks }) => blocks)
  const rows = blocking
    .slice(0, FINDINGS_SHOWN)
    .map(({ number, members: [lead] }) => [
      linkTo(`finding-${number}`, `${number}. ${oneLine(lead.title, TITLE_CHARS)}`),
      lead.severity,
      placeOf(lead),
    ])
  return {
    title: "Verdict",
    blocks: [
      line(verdictLine(state)),
      ...(state.input.differs ?? []).map(line),
      table(["Blocking finding", "Severity", "Where"], rows),
    ],
    firmness: firmness(state, blocking),
    dissent: dissent(state, issues),
    next: [nextStep(state, blocking.length > 0)],
  }
}
