import { hashOf } from "../../../base/text.ts"
import { type Run, turnsThatRead } from "../../../engine/index.ts"
import { isKind } from "../../../log/fold.ts"
import type { Seat } from "../../../log/input.ts"
import { comparable } from "../../../replies/markers.ts"
import * as prompts from "../prompts.ts"
import type { Review, ReviewInput } from "../schema.ts"
import { type Case, checkRequest } from "./check-request.ts"
import { isPlainlySame } from "./issues.ts"
import { type Check, type Claim, type Issue, mapClaims, type Standing } from "./schema.ts"
import { blocks, isAtLeast, isProved, isSerious, leastGrave, stands } from "./verdict.ts"

/** Further claims are not paid for. They stay unsettled, and so they stand. */
export const MOST_CHECKS = 40
const MOST_CHECKS_OF_ONE = 6

const TERMS = { need: 0, ask: prompts.CHECK_REPAIR }

interface Ruling extends Check {
  seat: string
  evidence: string
}

const awaitsAnswer = ({ dismissal }: Claim): boolean => dismissal.kind === "near" && dismissal.answer === "pending"

export function needsRecheck(claim: Claim): boolean {
  return stands(claim) && (claim.standing === "outdated" || claim.standing === "doubtful")
}

export function needsCheck(claim: Claim, { failOn }: Pick<ReviewInput, "failOn">): boolean {
  if (!stands(claim) || needsRecheck(claim)) return false
  return (
    awaitsAnswer(claim) ||
    (claim.standing === "unchecked" && (isSerious(claim) || isProved(claim) || isAtLeast(claim.severity, failOn)))
  )
}

/** Claims with the same key make the same request. */
function caseKey(claims: readonly Claim[]): string {
  const asked = claims.map(({ title, why, file, line, quote, dismissal }) => [
    comparable(`${title} ${why}`),
    file,
    line,
    quote,
    dismissal,
  ])
  return hashOf(asked, 8)
}

/** Asks each case's first checker. If that one fails, the next is asked, so that one provider cannot leave a claim open. */
async function askCheckers(
  run: Run<Review>,
  input: ReviewInput,
  batch: string,
  cases: readonly Case[],
): Promise<Map<Case, Ruling>> {
  const rulings = new Map<Case, Ruling>()
  const tried = new Map<Case, Seat>()
  for (const name of [batch, `second-${batch}`]) {
    const failed = new Set([...tried].flatMap(([each, seat]) => (rulings.has(each) ? [] : seat)))
    const asked = cases.flatMap((each) => {
      const seat = rulings.has(each) ? undefined : each.checkers.find((checker) => !failed.has(checker))
      return seat ? [{ each, seat }] : []
    })
    const requests = asked.map(({ each, seat }) => checkRequest(input, seat, each))
    const results = await turnsThatRead(run, input, name, requests, TERMS)
    for (const [index, { each, seat }] of asked.entries()) {
      const result = results[index]
      tried.set(each, seat)
      if (result?.ok && isKind(result.reading, "check"))
        rulings.set(each, { ...result.reading, seat: seat.name, evidence: result.text })
    }
  }
  return rulings
}

function applyRuling(
  claim: Claim,
  { result, severity = claim.severity, seat, evidence }: Ruling,
  standing: Standing,
): Claim {
  const { dismissal } = claim
  return {
    ...claim,
    standing: result === "dismissed" ? claim.standing : standing,
    severity: standing === "confirmed" ? leastGrave(severity, claim.severity) : claim.severity,
    dismissal:
      dismissal.kind === "near" ? { ...dismissal, answer: result === "dismissed" ? "same" : "other" } : dismissal,
    check: { seat, evidence },
  }
}

function standingAfterRecheck(claim: Claim, { result }: Ruling, { failOn }: ReviewInput): Standing {
  if (result === "refuted") return "fixed"
  if (claim.standing === "doubtful") return "doubtful"
  if (result === "confirmed") return "confirmed"
  return blocks(claim, failOn) ? "doubtful" : "unsettled"
}

/** Reviewers that plainly name one fault on one line share a check, which lifts their claims only if all of it is mended. */
export function groupForRecheck({ claims }: Issue): Case["claims"][] {
  const canShare = (a: Claim, b: Claim): boolean =>
    a.line === b.line && a.seat !== b.seat && !awaitsAnswer(a) && !awaitsAnswer(b) && isPlainlySame(a, b)
  const groups: Case["claims"][] = []
  for (const claim of claims.filter(needsRecheck)) {
    const same = groups.find((group) => group.every((other) => canShare(other, claim)))
    if (same) same.push(claim)
    else groups.push([claim])
  }
  return groups
}

/**
 * Asks whether the open claims of earlier reviews still hold. It asks the reviewer that raised each: a checker that never
 * believed the claim would call it mended after any edit.
 */
export async function recheckIssues(run: Run<Review>, input: ReviewInput, carried: readonly Issue[]): Promise<Issue[]> {
  const cases = carried.flatMap(groupForRecheck).map((claims, index): Case => {
    const raisers = input.seats.filter(({ name }) => claims.some(({ seat }) => seat === name))
    const checkers = [...new Set([...raisers, ...input.seats, input.judge])]
    return { kind: "recheck", id: `${index + 1}-${caseKey(claims)}`, claims, checkers }
  })
  const rulings = await askCheckers(run, input, "recheck", cases)
  const byClaim = new Map(
    [...rulings].flatMap(([{ claims }, ruling]) => claims.map((claim) => [claim, ruling] as const)),
  )
  return carried.map((issue) =>
    mapClaims(issue, (claim) => {
      const ruling = byClaim.get(claim)
      return ruling ? applyRuling(claim, ruling, standingAfterRecheck(claim, ruling, input)) : claim
    }),
  )
}

function applyCheck(claim: Claim, ruling: Ruling): Claim {
  const { result } = ruling
  // Any other claim was only asked about because a dismissal is near it, which must not change how it stands.
  if (claim.standing !== "unchecked") return applyRuling(claim, { ...ruling, severity: claim.severity }, claim.standing)
  return applyRuling(claim, ruling, result === "confirmed" || result === "refuted" ? result : "unsettled")
}

function leaveUnsettled(claim: Claim): Claim {
  const { standing, dismissal } = claim
  return {
    ...claim,
    standing: standing === "unchecked" ? "unsettled" : standing,
    dismissal: dismissal.kind === "near" ? { ...dismissal, answer: "other" } : dismissal,
  }
}

/** Seats that had no part in the finding take turns, and the judge comes last. */
function pickCheckers({ judge }: ReviewInput, able: readonly Seat[], { claims }: Issue, turn: number): Seat[] {
  const others = able.filter(({ name }) => !claims.some(({ seat }) => seat === name))
  const first = turn % Math.max(1, others.length)
  return [...others.slice(first), ...others.slice(0, first), judge]
}

/** Grouping may have put two faults together, so each wording is checked by itself, by one of the `able` seats. */
export async function checkIssues(
  run: Run<Review>,
  input: ReviewInput,
  issues: readonly Issue[],
  able: readonly Seat[],
): Promise<Issue[]> {
  const all = issues.flatMap((issue, index) => {
    const wordings = Map.groupBy(
      issue.claims.filter((claim) => needsCheck(claim, input)),
      (claim) => caseKey([claim]),
    )
    const checkers = pickCheckers(input, able, issue, index)
    return [...wordings]
      .slice(0, MOST_CHECKS_OF_ONE)
      .flatMap(([id, [claim]]): Case[] => (claim ? [{ kind: "check", id, claims: [claim], checkers }] : []))
  })
  const cases = new Map(all.slice(0, MOST_CHECKS).map((each) => [each.id, each]))
  const rulings = await askCheckers(run, input, "check", [...cases.values()])
  return issues.map((issue) =>
    mapClaims(issue, (claim) => {
      if (!needsCheck(claim, input)) return claim
      const asked = cases.get(caseKey([claim]))
      const ruling = asked && rulings.get(asked)
      if (ruling) return applyCheck(claim, ruling)
      return asked ? claim : leaveUnsettled(claim)
    }),
  )
}
