import { firstFew, oneLine, plural, words } from "../../../base/text.ts"
import type { Turn } from "../../../log/fold.ts"
import { decisionsOf, type RunState } from "../../../log/fold.ts"
import { line, linkTo, table } from "../../../render/blocks.ts"
import { withReason } from "../../../render/lead.ts"
import { seatAndModel } from "../../../render/totals.ts"
import type { Lead } from "../../../render/view.ts"
import { labelReader } from "../../../replies/markers.ts"
import { followupHint } from "../../followup/hint.ts"
import { describePlace, isIncomplete, reviewResult, type ShownIssue, shownIssues } from "../findings/result.ts"
import { isStanding } from "../findings/verdict.ts"
import type { Review } from "../schema.ts"

const FINDINGS_SHOWN = 5
const TITLE_CHARS = 100

const REVIEWS_SHOWN = 3

function sinceLine(state: RunState<Review>, issues: readonly ShownIssue[]): string[] {
  const { later, answered } = state.input
  if (answered) return [`${firstFew(answered.seats, FINDINGS_SHOWN)} read the same files in review ${answered.review}.`]
  if (!later) return []
  const { reviews, delta } = later
  const named = firstFew(reviews, REVIEWS_SHOWN)
  const count = (status: ShownIssue["status"]): number =>
    issues.filter((issue) => issue.status === status && (status === "fixed" || isStanding(issue.state))).length
  const counts = issues.length ? `: ${count("new")} new, ${count("open")} still open, ${count("fixed")} fixed.` : "."
  const noCall = ", so no model was called."
  if (delta.length === 0 && reviews.length > 1)
    return [`Reviews ${named} add up to it${state.turns.size ? counts : noCall}`]
  if (delta.length === 0) return [`Nothing has changed since review ${named}${state.turns.size ? counts : noCall}`]
  const read = hasReadWholeAgain(state) ? "all of it again" : `the edits to ${plural(delta.length, "file")}`
  return [`Since ${reviews.length > 1 ? "reviews" : "review"} ${named}, the reviewers read ${read}${counts}`]
}

const hasReadWholeAgain = (state: RunState<Review>): boolean => decisionsOf(state, "placed").length > 1

const listReviewTurns = ({ turns }: RunState): Turn[] => [...turns.values()].filter(({ phase }) => phase === "review")

export function verdictLine(state: RunState<Review>): string {
  const { input } = state
  const issues = shownIssues(state)
  const blocking = issues.filter(({ blocks }) => blocks).map(({ number }) => number)
  const standing = issues.filter(({ state }) => isStanding(state)).length
  const dismissed = issues.filter((issue) => issue.state === "dismissed").length
  const covers = input.covers ? `, ${input.covers}` : ""
  const parts = listReviewTurns(state).length > input.seats.length * (hasReadWholeAgain(state) ? 2 : 1)
  const { readers, failed } = reviewResult(state)
  const hasUnreadable = readers.length + failed.length < input.seats.length
  return [
    `${words(state.ending?.outcome ?? "").replace(/^./, (first) => first.toUpperCase())}.`,
    blocking.length
      ? `Blocking: ${blocking.length > 1 ? "findings" : "finding"} ${blocking.join(", ")}.`
      : `${plural(standing, "finding")} standing, none blocking.`,
    ...(dismissed ? [`${dismissed} dismissed.`] : []),
    `Reviewed: ${plural(input.changes.length, "file")}${covers}${parts ? ", split into parts to fit" : ""}.`,
    ...sinceLine(state, issues),
    ...(isIncomplete(state) ? ["The review is incomplete."] : []),
    ...(hasUnreadable ? ["Not every reviewer gave a review that could be read whole."] : []),
  ].join(" ")
}

const GROUNDS = {
  corroborated: "raised by two models",
  confirmed: "confirmed by a check",
  unchecked: "not settled by a check",
}

function firmness(state: RunState<Review>, blocking: readonly ShownIssue[]): string[] {
  const { seats, later, answered: earlier } = state.input
  const asked = Map.groupBy(listReviewTurns(state), ({ seat }) => seat)
  const answered =
    [...asked.values()].filter((turns) => turns.every(({ outcome }) => outcome?.ok)).length +
    (earlier?.seats.length ?? 0)
  const grounds = Object.entries(GROUNDS).flatMap(([key, ground]) => {
    const count = blocking.filter((issue) => issue.state === key && (issue.checker || issue.members[0].model)).length
    return count ? [`${count} ${ground}`] : []
  })
  if (state.input.changes.length === 0) return ["Code found it, and no model was called."]
  return [
    asked.size || !later
      ? `${answered} of ${plural(seats.length, "reviewer")} answered.`
      : `It rests on ${later.reviews.length > 1 ? "reviews" : "review"} ${firstFew(later.reviews, REVIEWS_SHOWN)}.`,
    ...(grounds.length ? [`Blocking findings: ${grounds.join(", ")}.`] : []),
    ...(state.input.prove && blocking.length
      ? [`${blocking.filter(({ proved }) => proved).length} of ${blocking.length} proved by running the code.`]
      : []),
  ]
}

/** A checker that refuted a finding, and the reviewers that raised nothing that blocks while others did. */
function dissent(state: RunState<Review>, issues: readonly ShownIssue[]): string[] {
  const refutations = issues.flatMap(({ number, state: ruled, checker, evidence, members: [{ seat }] }) =>
    ruled === "refuted" && checker
      ? [withReason(`${seatAndModel(state, checker)} refuted finding ${number}, by ${seat}`, reasonIn(evidence))]
      : [],
  )
  const blocking = issues.filter(({ blocks }) => blocks)
  const agreeing = new Set(blocking.flatMap(({ checker, members }) => [checker, ...members.map(({ seat }) => seat)]))
  const reviewed = listReviewTurns(state).filter(({ outcome }) => outcome?.ok && outcome.reading)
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
  const issues = shownIssues(state)
  const blocking = issues.filter(({ blocks }) => blocks)
  const rows = blocking
    .slice(0, FINDINGS_SHOWN)
    .map(({ number, members: [lead] }) => [
      linkTo(`finding-${number}`, `${number}. ${oneLine(lead.title, TITLE_CHARS)}`),
      lead.severity,
      describePlace(lead),
    ])
  return {
    title: "Verdict",
    blocks: [
      line(verdictLine(state)),
      ...[...state.input.remarks, ...state.input.differs].map(line),
      table(["Blocking finding", "Severity", "Where"], rows),
    ],
    firmness: firmness(state, blocking),
    dissent: dissent(state, issues),
    next: [nextStep(state, blocking.length > 0)],
  }
}
