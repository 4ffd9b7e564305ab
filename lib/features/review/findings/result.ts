import type { RunState } from "../../../log/fold.ts"
import { decisionsOf, textOf } from "../../../log/fold.ts"
import { failedTurns } from "../../../render/totals.ts"
import type { Claim, Review, Ruling } from "../schema.ts"
import type { ClaimState, Judged } from "./verdict.ts"
import { judged } from "./verdict.ts"

/* A review's findings with their rulings, as every view and export takes them. */

export interface CheckedClaim extends Omit<Claim, "code">, Judged {
  checker: string | null
  evidence: string | null
}

/** An issue stands as the strongest of its claims does, which is its first member. */
export interface CheckedIssue extends Pick<CheckedClaim, "state" | "blocks" | "checker" | "evidence"> {
  number: number
  /** The same in every review, for as long as its code is. */
  id: string
  /** Against the review before. */
  status: "new" | "open" | "fixed"
  members: [CheckedClaim, ...CheckedClaim[]]
}

const STRONGEST_FIRST: ClaimState[] = ["confirmed", "corroborated", "unchecked", "dismissed", "fixed", "refuted"]

function checkedClaim(run: RunState<Review>, { code: _, ...claim }: Claim, ruling: Ruling | undefined): CheckedClaim {
  const turn = ruling?.turn || claim.checkedIn
  return {
    ...claim,
    ...judged(claim, ruling),
    checker: run.turns.get(turn ?? "")?.seat ?? null,
    evidence: textOf(run, turn),
  }
}

function strongestFirst(a: CheckedClaim, b: CheckedClaim): number {
  return Number(b.blocks) - Number(a.blocks) || STRONGEST_FIRST.indexOf(a.state) - STRONGEST_FIRST.indexOf(b.state)
}

export function checkedIssues(run: RunState<Review>): CheckedIssue[] {
  const checks = decisionsOf(run, "checks")[0]?.checks ?? []
  return (decisionsOf(run, "issues")[0]?.issues ?? []).map(([first, ...rest], index) => {
    const check = checks[index]
    const members: CheckedIssue["members"] = [
      checkedClaim(run, first, check),
      ...rest.map((claim, nth) => checkedClaim(run, claim, check?.others ? check.others[nth] : check)),
    ]
    const [{ state, blocks, checker, evidence }] = members.sort(strongestFirst)
    const status = state === "fixed" ? state : first.since ? "open" : "new"
    return {
      number: index + 1,
      id: first.id ?? `${run.id}-${index + 1}`,
      status,
      state,
      blocks,
      members,
      checker,
      evidence,
    }
  })
}

/** Some of the change was not looked at by every reviewer, a review could not be read, or a finding's check failed. */
export function isIncomplete(state: RunState<Review>): boolean {
  const unread = decisionsOf(state, "checks")[0]?.unread ?? false
  return !state.ending || unread || failedTurns(state).length > 0 || state.input.leftOut.some(({ gap }) => gap)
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

export function placeOf({ file, line, verified }: CheckedClaim): string {
  return `${file}${line ? `:${line}` : ""}${verified ? "" : " (quote not found in the reviewed code)"}`
}
