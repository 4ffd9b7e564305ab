import type { Answer, Repair, Repaired, Run, TurnRequest, TurnResult } from "../../engine/index.ts"
import { request, tagged, turnsWithRepairs } from "../../engine/index.ts"
import { isKind, type Payloads } from "../../log/fold.ts"
import type { Seat } from "../../log/input.ts"
import { numbered } from "./change/hunks.ts"
import type { ChangedFile } from "./change/schema.ts"
import { roomFor, splitDiff } from "./change/split.ts"
import { readFindings, readRepairedFindings, saysNoneFound } from "./findings/read.ts"
import type { Findings, Raised } from "./findings/schema.ts"
import * as prompts from "./prompts.ts"
import type { Review, ReviewInput } from "./schema.ts"

/* The reviewers' turns: what each is asked, and what it found. */

export function diffToRead({ later, changes }: ReviewInput): ChangedFile[] {
  return (later?.delta ?? changes).map((file) => ({ ...file, patch: numbered(file.patch) }))
}

export function seatsToAsk(input: ReviewInput): Seat[] {
  if ((input.later?.delta ?? input.changes).length === 0) return []
  return input.seats.filter(({ name }) => !input.answered?.seats.includes(name))
}

export function reviewRequests(input: ReviewInput, seat: Seat): TurnRequest[] {
  const parts = splitDiff(diffToRead(input), roomFor(input, seat))
  return parts.map((pieces, index) => {
    const scope = [
      ...(parts.length > 1
        ? [`This is part ${index + 1} of ${parts.length}; the others are reviewed separately.\n`]
        : []),
      ...(input.later ? [prompts.later(input)] : []),
    ]
    const diff = pieces.flatMap((piece) => tagged("diff", piece))
    const prompt = [...prompts.houseRules(input), ...diff, ...scope, prompts.REVIEW + prompts.format(input)]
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

function planRepair(answer: Answer<Review>, input: ReviewInput): Repair | null {
  const reading = findingsIn(answer)
  if (reading?.unread === 0) return null
  // A reviewer that has reached a conclusion need not be sent the diff again to put it in form.
  const hasConcluded = reading !== null || answer.text.split("\n").some(saysNoneFound)
  const ask = reading ? prompts.repairBlocks(reading.findings) : prompts.REPAIR
  return { ask: [ask + prompts.format(input)], withPrompt: !hasConcluded, read: readRepairedFindings }
}

/** One reviewer's answer on one part of the diff. */
export interface SeatReview {
  seat: Seat
  findings: Raised[]
  /** "unreadable" is a reply that may name a fault which code could not read. */
  state: "whole" | "unreadable" | "failed"
}

/** A repair adds to what could be read, and cannot take a finding back. */
function joinRepair({ first, repair }: Repaired<Review>): SeatReview {
  const [own, mended] = [findingsIn(first), findingsIn(repair)]
  const titles = new Set(own?.findings.map(({ title }) => title))
  const added = mended?.findings.filter(({ title }) => !titles.has(title)) ?? []
  const isWhole = repair ? mended?.unread === 0 && added.length >= (own?.unread ?? 0) : own !== null
  const raiser = { seat: first.seat.name, model: first.ok ? first.model.id : undefined }
  const findings = [...(own?.findings ?? []), ...added].map((finding) => ({ ...finding, ...raiser }))
  return { seat: first.seat, findings, state: isWhole ? "whole" : first.ok ? "unreadable" : "failed" }
}

/** Asks the reviewers, and has them mend what cannot be read. */
export async function askReviewers<P extends Payloads>(
  run: Run<P>,
  input: ReviewInput,
  batch: string,
  requests: readonly TurnRequest[],
  need: number,
): Promise<SeatReview[]> {
  // These requests read findings, whatever else the run's protocol reads.
  const asked = run as Run<Payloads> as Run<Review>
  const terms = { need, repairOf: (answer: Answer<Review>) => planRepair(answer, input), mustRead: true }
  return (await turnsWithRepairs(asked, input, batch, requests, terms)).map(joinRepair)
}
