import { allEnded, majorityOf, type Run } from "../../engine/index.ts"
import type { Ending } from "../../log/events.ts"
import type { Workspaces } from "../../workspace/workspaces.ts"
import { ReviewedCode } from "./change/reviewed-code.ts"
import { checkIssues, needsCheck, needsRecheck, recheckIssues } from "./findings/checks.ts"
import { buildIssues } from "./findings/issues.ts"
import { isOnChangedLines, placeCredentials, placeFindings } from "./findings/place.ts"
import { Prover } from "./findings/proofs.ts"
import { type Claim, type Issue, mapClaims } from "./findings/schema.ts"
import { reviewVerdict, stands } from "./findings/verdict.ts"
import { checkAgainstPlan } from "./plan-check.ts"
import { askReviewers, reviewRequests, type SeatReview, seatsToAsk } from "./reading.ts"
import type { Result, Review, ReviewInput } from "./schema.ts"

const CHECK_LINES = 40

interface Means {
  code: ReviewedCode
  prover: Prover
}

interface Reading {
  reviews: SeatReview[]
  claims: Claim[]
}

/** The reviewers read the diff, and code places what they find. */
async function read(run: Run<Review>, input: ReviewInput, { code, prover }: Means, batch: string): Promise<Reading> {
  const requests = seatsToAsk(input).flatMap((seat) => reviewRequests(input, seat))
  const { seats: answered = [], findings: remembered = [] } = input.answered ?? {}
  const need = Math.min(requests.length, majorityOf(requests.length + answered.length) - answered.length)
  const reviews = await askReviewers(run, input, batch, requests, need)
  const raised = [...remembered, ...reviews.flatMap(({ findings }) => findings)]
  const { claims } = await run.step(`placed/${batch}`, async () => ({
    kind: "placed",
    claims: await placeFindings(raised, input, code),
  }))
  return { reviews, claims: await allEnded(claims.map((claim) => prover.addProof(claim))) }
}

const isInDoubt = (claim: Claim): boolean => claim.standing === "doubtful" && stands(claim)

const setAsideIfInDoubt = (claim: Claim): Claim => (isInDoubt(claim) ? { ...claim, standing: "outside" } : claim)

/**
 * Reads only what memory leaves to read. An edit that takes back an earlier one can bring back an old fault, which looks
 * new in the delta and is no part of the change. Where a claim may be of that kind, the whole change is read after all.
 */
async function readWithMemory(
  run: Run<Review>,
  input: ReviewInput,
  means: Means,
): Promise<Reading & { carried: Issue[] }> {
  const open = await means.prover.runOpenProofs(input.later?.carried ?? [])
  const [{ reviews, claims: raised }, carried] = await allEnded([
    read(run, input, means, "review"),
    recheckIssues(run, input, open),
  ])
  const mayBeOlder = (claim: Claim): boolean => input.later?.editsAgain === true && !isOnChangedLines(claim, input)
  const claims = raised.map((claim): Claim => (mayBeOlder(claim) ? { ...claim, standing: "doubtful" } : claim))
  if (![...claims, ...carried.flatMap((issue) => issue.claims)].some(isInDoubt)) return { reviews, claims, carried }

  const whole = await read(run, { ...input, later: undefined }, means, "whole-review")
  return {
    reviews: whole.reviews,
    claims: [...claims.map(setAsideIfInDoubt), ...whole.claims],
    carried: carried.map((issue) => mapClaims(issue, setAsideIfInDoubt)),
  }
}

function sortSeats({ seats }: ReviewInput, reviews: readonly SeatReview[]): Pick<Result, "readers" | "failed"> {
  const names = seats.map(({ name }) => name)
  const has = (name: string, state: SeatReview["state"]): boolean =>
    reviews.some((review) => review.seat.name === name && review.state === state)
  return {
    readers: names.filter((name) => !has(name, "failed") && !has(name, "unreadable")),
    failed: names.filter((name) => has(name, "failed") && !has(name, "unreadable")),
  }
}

export async function review(run: Run<Review>, input: ReviewInput, workspaces: Workspaces): Promise<Ending> {
  const code = new ReviewedCode(workspaces, input, run.isForeign)
  const [{ reviews, claims, carried }] = await allEnded([
    readWithMemory(run, input, { code, prover: new Prover(run, input, workspaces) }),
    checkAgainstPlan(run, input),
  ])
  const fresh = [...(await placeCredentials(input, code)), ...claims]
  const built = buildIssues(input, fresh, carried)
  await code.open(
    built.flatMap((issue) => issue.claims.filter((claim) => needsCheck(claim, input)).map(({ file }) => file)),
  )
  const withCode = (claim: Claim): Claim => ({
    ...claim,
    code: needsCheck(claim, input) ? code.around(claim, CHECK_LINES) : undefined,
  })
  const grouped = await run.step("grouped/1", () => ({
    kind: "grouped",
    issues: built.map((issue) => mapClaims(issue, withCode)),
  }))

  const { readers, failed } = sortSeats(input, reviews)
  const able = input.seats.filter(({ name }) => readers.includes(name))
  const checked = await checkIssues(run, input, grouped.issues, able)
  const isWhole = able.length === input.seats.length
  const { issues, isComplete } = await run.step("result/1", () => ({
    kind: "result",
    issues: checked.map((issue) => mapClaims(issue, ({ code: _, ...claim }) => claim)),
    readers,
    failed,
    isComplete:
      isWhole &&
      !checked.some((issue) => issue.claims.some((claim) => needsCheck(claim, input) || needsRecheck(claim))),
  }))
  const { step } = input
  if (step) await run.step("reviewed/1", () => ({ kind: "reviewed", ...step, isWhole, prove: input.prove }))

  const hasGap = input.leftOut.some(({ gap }) => gap)
  const ruled = issues.flatMap((issue) => issue.claims)
  const outcome = reviewVerdict(ruled, input.failOn, isComplete && !hasGap)
  return { outcome, stop: outcome, result: null }
}
