import { request, tagged } from "../../engine/prompt.ts"
import type { Repair, Repaired } from "../../engine/repair.ts"
import { turnsWithRepairs } from "../../engine/repair.ts"
import type { Answer, TurnRequest, TurnResult } from "../../engine/request.ts"
import type { Run } from "../../engine/run.ts"
import { allEnded, majorityOf } from "../../engine/run.ts"
import type { Ending } from "../../log/events.ts"
import type { Payloads } from "../../log/fold.ts"
import { isKind } from "../../log/fold.ts"
import type { Seat } from "../../log/input.ts"
import { numbered } from "./change/hunks.ts"
import type { ReviewedCode } from "./change/reviewed-code.ts"
import { roomFor, splitDiff } from "./change/split.ts"
import { rechecked, rulingsOn } from "./findings/checks.ts"
import type { Raised } from "./findings/issues.ts"
import { issuesOf, withDismissal } from "./findings/issues.ts"
import { readFindings, saysNoneFound } from "./findings/read.ts"
import { judged, reviewVerdict } from "./findings/verdict.ts"
import * as prompts from "./prompts.ts"
import type { ChangedFile, Findings, Issue, Review, ReviewInput } from "./schema.ts"

/** The diff that the reviewers get. A review from before line numbers must keep its parts as they were. */
export function diffToRead({ later, changes, covers }: ReviewInput): ChangedFile[] {
  return (later?.delta ?? changes).map((file) => (covers ? { ...file, patch: numbered(file.patch) } : file))
}

export function reviewRequests(input: ReviewInput, seat: Seat): TurnRequest[] {
  const parts = splitDiff(diffToRead(input), roomFor(input, seat))
  return parts.map((pieces, index) => {
    const scope = [
      ...(parts.length > 1
        ? [`This is part ${index + 1} of ${parts.length}; the others are reviewed separately.\n`]
        : []),
      ...(input.later ? [prompts.LATER] : []),
    ]
    const diff = pieces.flatMap((piece) => tagged("diff", piece))
    const prompt = [...prompts.houseRules(input), ...diff, ...scope, prompts.REVIEW + prompts.FORMAT]
    const id = parts.length > 1 ? `${seat.name}.${index + 1}` : seat.name
    return request(input, seat, {
      id,
      phase: "review",
      round: 1,
      access: "opening",
      prompt,
      read: readFindings,
      checksCitations: false,
    })
  })
}

function findingsIn(result: TurnResult<Review> | undefined): Findings | null {
  return result?.ok && isKind(result.reading, "findings") ? result.reading : null
}

function repairOf(answer: Answer<Review>): Repair | null {
  const reading = findingsIn(answer)
  if (reading?.unread === 0) return null
  // A reviewer that has reached a conclusion need not be sent the diff again to put it in form.
  const hasConcluded = reading !== null || answer.text.split("\n").some(saysNoneFound)
  const ask = reading ? prompts.repairBlocks(reading.findings) : prompts.REPAIR
  return { ask: [ask + prompts.FORMAT], withPrompt: !hasConcluded }
}

export interface SeatReview {
  seat: Seat
  findings: Raised[]
  isWhole: boolean
}

/** All that one reviewer found. A repair adds to what could be read, and cannot take a finding back. */
function reviewOf({ first, repair }: Repaired<Review>): SeatReview {
  const [own, mended] = [findingsIn(first), findingsIn(repair)]
  const titles = new Set(own?.findings.map(({ title }) => title))
  const added = mended?.findings.filter(({ title }) => !titles.has(title)) ?? []
  const isWhole = repair ? mended?.unread === 0 && added.length >= (own?.unread ?? 0) : own !== null
  const raiser = { seat: first.seat.name, model: first.ok ? first.model.id : undefined }
  const findings = [...(own?.findings ?? []), ...added].map((finding) => ({ ...finding, ...raiser }))
  return { seat: first.seat, findings, isWhole }
}

/** Asks the reviewers, and has them mend what cannot be read. */
export async function reviewsOf<P extends Payloads>(
  run: Run<P>,
  input: ReviewInput,
  batch: string,
  requests: readonly TurnRequest[],
  need: number,
): Promise<SeatReview[]> {
  // These requests read findings, whatever else the run's protocol reads.
  const asked = run as Run<Payloads> as Run<Review>
  return (await turnsWithRepairs(asked, input, batch, requests, { need, repairOf, mustRead: true })).map(reviewOf)
}

export async function review(run: Run<Review>, input: ReviewInput, code: ReviewedCode): Promise<Ending> {
  const requests = input.seats.flatMap((seat) => reviewRequests(input, seat))
  const dismissing = ([lead, ...rest]: Issue): Issue => [
    withDismissal(lead, input, code),
    ...rest.map((claim) => withDismissal(claim, input, code)),
  ]
  const { later } = input
  const earlier = later
    ? run.decide("carried", 1, () => ({ kind: "carried", issues: later.carried.map(dismissing) })).issues
    : []
  const [reviews, carried] = await allEnded([
    reviewsOf(run, input, "review", requests, Math.min(requests.length, majorityOf(requests.length))),
    rechecked(run, input, earlier),
  ])
  const raised = reviews.flatMap(({ findings }) => findings)
  const { issues } = run.decide("issues", 1, () => ({ kind: "issues", issues: issuesOf(input, raised, carried, code) }))
  const able = input.seats.filter((seat) => reviews.every((each) => each.seat !== seat || each.isWhole))
  const rulings = await rulingsOn(run, input, issues, able)

  const { outcome } = run.decide("checks", 1, () => {
    const unread = !reviews.every(({ isWhole }) => isWhole)
    const claims = issues.flatMap((issue, at) => issue.map((claim, nth) => judged(claim, rulings[at]?.[nth])))
    return {
      kind: "checks",
      checks: rulings.map(([lead = { turn: "", result: null }, ...others]) => ({ ...lead, others })),
      unread,
      outcome: reviewVerdict(claims, !unread && !input.leftOut.some(({ gap }) => gap)),
    }
  })
  return { outcome, stop: outcome, result: null }
}
