import { request, tagged } from "../../engine/prompt.ts"
import type { Repair, Repaired } from "../../engine/repair.ts"
import { turnsWithRepairs } from "../../engine/repair.ts"
import type { Answer, TurnRequest, TurnResult } from "../../engine/request.ts"
import type { Run } from "../../engine/run.ts"
import { majorityOf } from "../../engine/run.ts"
import type { Ending } from "../../log/events.ts"
import { isKind } from "../../log/fold.ts"
import type { Seat } from "../../log/input.ts"
import { rulingsOn } from "./checks.ts"
import { issuesOf, type ReviewedText } from "./issues.ts"
import * as prompts from "./prompts.ts"
import { readFindings, saysNoneFound } from "./read.ts"
import type { Finding, Findings, Review, ReviewInput } from "./schema.ts"
import { roomFor, splitDiff } from "./split.ts"
import { reviewVerdict } from "./verdict.ts"

function reviewRequests(input: ReviewInput, seat: Seat): TurnRequest[] {
  const parts = splitDiff(input.changes, roomFor(input, seat))
  return parts.map((pieces, index) => {
    const scope =
      parts.length > 1 ? [`This is part ${index + 1} of ${parts.length}; the others are reviewed separately.\n`] : []
    const prompt = [...pieces.flatMap((piece) => tagged("diff", piece)), ...scope, prompts.REVIEW + prompts.FORMAT]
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

/** All that one reviewer found. A repair adds to what could be read, and cannot take a finding back. */
function reviewOf({ first, repair }: Repaired<Review>): { seat: Seat; findings: Finding[]; isWhole: boolean } {
  const [own, mended] = [findingsIn(first), findingsIn(repair)]
  const titles = new Set(own?.findings.map(({ title }) => title))
  const added = mended?.findings.filter(({ title }) => !titles.has(title)) ?? []
  const isWhole = repair ? mended?.unread === 0 && added.length >= (own?.unread ?? 0) : own !== null
  return { seat: first.seat, findings: [...(own?.findings ?? []), ...added], isWhole }
}

export async function review(run: Run<Review>, input: ReviewInput, textOf: ReviewedText): Promise<Ending> {
  const requests = input.seats.flatMap((seat) => reviewRequests(input, seat))
  const terms = { need: majorityOf(requests.length), repairOf, mustRead: true }
  const reviews = (await turnsWithRepairs(run, input, "review", requests, terms)).map(reviewOf)
  const raised = reviews.flatMap(({ seat, findings }) => findings.map((finding) => ({ ...finding, seat: seat.name })))
  const { issues } = run.decide("issues", 1, () => ({ kind: "issues", issues: issuesOf(input, raised, textOf) }))

  const able = input.seats.filter((seat) => reviews.every((each) => each.seat !== seat || each.isWhole))
  const rulings = await rulingsOn(run, input, issues, able)

  const { outcome } = run.decide("checks", 1, () => {
    const unread = !reviews.every(({ isWhole }) => isWhole)
    const claims = issues.flatMap((issue, at) =>
      issue.map((claim, nth) => ({ ...claim, check: rulings[at]?.[nth]?.result ?? null })),
    )
    return {
      kind: "checks",
      checks: rulings.map(([lead = { turn: "", result: null }, ...others]) => ({ ...lead, others })),
      unread,
      outcome: reviewVerdict(claims, !unread && !input.leftOut.some(({ gap }) => gap)),
    }
  })
  return { outcome, stop: outcome, result: null }
}
