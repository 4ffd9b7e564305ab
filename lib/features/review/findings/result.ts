import { decisionsOf, type RunState } from "../../../log/fold.ts"
import { isNotebookName } from "../../../workspace/notebook.ts"
import type { Result, Review } from "../schema.ts"
import type { Claim, Issue, Severity } from "./schema.ts"
import { blocks, CLAIM_STATES, type ClaimState, claimState, isAtLeast, isProved, isStanding } from "./verdict.ts"

/* A review's findings with their rulings, as every view and export takes them. */

export interface ShownClaim extends Omit<Claim, "code" | "check" | "standing" | "dismissal" | "provedAs"> {
  state: ClaimState
  proved: boolean
  /** It is a reason for `request_changes`. */
  blocks: boolean
  checker: string | null
  evidence: string | null
}

/** An issue stands as the strongest of its claims does, which is its first member. */
export interface ShownIssue extends Pick<ShownClaim, "title" | "state" | "blocks" | "proved" | "checker" | "evidence"> {
  /** The same in every review of one change. */
  number: number
  /** The same in every review, for as long as its code is. */
  id: string
  status: "new" | "open" | "fixed"
  members: [ShownClaim, ...ShownClaim[]]
}

/** A review that has not finished has the findings that it got as far as. */
export function reviewResult(run: RunState<Review>): Omit<Result, "kind"> {
  const issues = decisionsOf(run, "grouped").at(-1)?.issues ?? []
  return decisionsOf(run, "result")[0] ?? { issues, readers: [], failed: [], isComplete: false }
}

function showClaim(claim: Claim, failOn: Severity): ShownClaim {
  const { code: _, standing: __, dismissal: ___, provedAs: ____, check, ...shown } = claim
  return {
    ...shown,
    state: claimState(claim),
    proved: isProved(claim),
    blocks: blocks(claim, failOn),
    checker: check?.seat ?? null,
    evidence: check?.evidence ?? null,
  }
}

function strongestFirst(a: ShownClaim, b: ShownClaim): number {
  const isGraver = Number(isAtLeast(b.severity, a.severity)) - Number(isAtLeast(a.severity, b.severity))
  return (
    Number(b.blocks) - Number(a.blocks) ||
    Number(b.proved && isStanding(b.state)) - Number(a.proved && isStanding(a.state)) ||
    (a.blocks ? isGraver : 0) ||
    CLAIM_STATES.indexOf(a.state) - CLAIM_STATES.indexOf(b.state) ||
    isGraver
  )
}

export function showIssue({ number, id, isNew, claims: [first, ...rest] }: Issue, failOn: Severity): ShownIssue {
  const members: ShownIssue["members"] = [showClaim(first, failOn), ...rest.map((claim) => showClaim(claim, failOn))]
  const [{ title, state, blocks, proved, checker, evidence }] = members.sort(strongestFirst)
  const status = state === "fixed" ? state : isNew ? "new" : "open"
  return { number, id, title, status, state, blocks, proved, members, checker, evidence }
}

export function shownIssues(run: RunState<Review>): ShownIssue[] {
  return reviewResult(run).issues.map((issue) => showIssue(issue, run.input.failOn))
}

/** Some of the change was not looked at by every reviewer, a review could not be read, or a finding's check failed. */
export function isIncomplete(run: RunState<Review>): boolean {
  return !run.ending || !reviewResult(run).isComplete || run.input.leftOut.some(({ gap }) => gap)
}

/** One member for each title at each place, the first one first. */
export function distinctClaims(members: readonly ShownClaim[]): ShownClaim[] {
  const groups = Map.groupBy(members, ({ title, file, line, state }) => JSON.stringify([title, file, line, state]))
  return [...groups.values()].flatMap((same) => same.slice(0, 1))
}

/** A path that is not in the change is only a model's word, and must not point outside the repository. */
export function pathInRepository(file: string): string {
  return (
    file
      .split(/[/\\]/)
      .filter((part) => part && part !== "..")
      .join("/") || "."
  )
}

/** A notebook's findings count the lines of its cells, which are not those of its file. */
export function lineInFile({ file, line }: ShownClaim): number | null {
  return isNotebookName(file) ? null : line
}

export function describePlace({ file, line, verified }: ShownClaim): string {
  return `${file}${line ? `:${line}` : ""}${verified ? "" : " (quote not found in the reviewed code)"}`
}
