import type { Ending } from "../../log/events.ts"
import type { ReviewInput, Seat } from "../../log/inputs.ts"
import { type Issue, isKind } from "../../log/readings.ts"
import { clip, roomBeside } from "../../rules/budget.ts"
import { duplicateGroups } from "../../rules/duplicates.ts"
import { readCheck, readFindings, SEVERITIES } from "../../rules/findings.ts"
import { locator } from "../../rules/quotes.ts"
import { majorityOf } from "../../rules/tally.ts"
import { isBlocking, reviewVerdict } from "../../rules/verdict.ts"
import type { Request, Result } from "../../run/request.ts"
import type { Run } from "../../run/run.ts"
import { materials, request, systemPrompt, tagged } from "../prompt.ts"
import { turnsThatRead } from "../repair.ts"
import * as prompts from "./prompts.ts"
import { splitDiff } from "./split.ts"

/** The rest of a window is for what the reviewer reads, and for a repair turn. */
const DIFF_SHARE = 0.7
const AROUND_LINES = 40
const CHECK_TOKENS = 6000

function roomFor(input: ReviewInput, seat: Seat): number {
  return Math.floor(roomBeside(seat.window, [systemPrompt(input, true), ...materials(input)]) * DIFF_SHARE)
}

function reviewRequests(input: ReviewInput, seat: Seat): Request[] {
  const parts = splitDiff(input.changes, roomFor(input, seat))
  return parts.map((pieces, index) => {
    const scope =
      parts.length > 1 ? [`This is part ${index + 1} of ${parts.length}; the others are reviewed separately.\n`] : []
    const prompt = [...pieces.flatMap((piece) => tagged("diff", piece)), ...scope, prompts.REVIEW + prompts.FORMAT]
    const id = parts.length > 1 ? `${seat.name}.${index + 1}` : seat.name
    return request(input, seat, { id, phase: "review", round: 1, access: "opening", prompt, read: readFindings })
  })
}

function issuesOf(input: ReviewInput, reviews: readonly Result[]): Issue[] {
  const locate = locator(input.changes)
  const claims = reviews.flatMap((result) =>
    (result.ok && isKind(result.reading, "findings") ? result.reading.findings : []).map((finding) => {
      const member = { ...finding, ...locate(finding), seat: result.seat.name }
      return { member, file: member.file, line: member.line, text: `${finding.title} ${finding.why} ${finding.fix}` }
    }),
  )
  const order = (a: Issue[0], b: Issue[0]): number =>
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || Number(b.verified) - Number(a.verified)
  return duplicateGroups(claims)
    .flatMap((group): Issue[] => {
      const [lead, ...rest] = group.map(({ member }) => member).sort(order)
      return lead ? [[lead, ...rest]] : []
    })
    .sort(([a], [b]) => order(a, b))
}

function checkRequest(input: ReviewInput, issue: Issue, index: number, able: readonly Seat[]): Request {
  const others = able.filter(({ name }) => !issue.some(({ seat }) => seat === name))
  const seat = others[index % others.length] ?? input.judge
  const [{ file, line }] = issue
  const changed = input.changes.find(({ path }) => path === file)
  const from = Math.max(0, (line ?? 0) - AROUND_LINES)
  const around = (changed?.text.split("\n") ?? [])
    .slice(from, from + 2 * AROUND_LINES)
    .map((text, offset) => `${from + offset + 1}: ${text}`)
  const tokens = Math.min(CHECK_TOKENS, roomFor(input, seat) / 3)
  const claims = issue.map(
    (each) =>
      `${each.title}\nAt ${each.file}:${each.line ?? "?"}${each.verified ? "" : " (this quote is not in the changed code)"}:\n${each.quote}\n${each.why}`,
  )
  const prompt = [
    ...(changed
      ? [
          ...tagged("diff", clip(changed.patch, tokens)),
          ...tagged("code", clip(around.join("\n"), tokens), { path: file }),
        ]
      : []),
    ...tagged("claim", clip(claims.join("\n\n"), tokens)),
    prompts.CHECK + prompts.CHECK_FORMAT,
  ]
  return request(input, seat, {
    id: String(index + 1),
    phase: "check",
    round: 2,
    access: "opening",
    prompt,
    read: readCheck,
  })
}

export async function review(run: Run, input: ReviewInput): Promise<Ending> {
  const requests = input.seats.flatMap((seat) => reviewRequests(input, seat))
  const reviews = await turnsThatRead(run, "review", requests, {
    need: majorityOf(requests.length),
    ask: prompts.REPAIR + prompts.FORMAT,
  })
  const { issues } = run.decide("issues", 1, () => ({ kind: "issues", issues: issuesOf(input, reviews) }))

  // Blocking issues sort first, so a check's number is its issue's.
  const able = input.seats.filter((seat) => reviews.every((result) => result.seat !== seat || result.ok))
  const asked = issues
    .filter(([lead]) => isBlocking(lead))
    .map((issue, index) => checkRequest(input, issue, index, able))
  const checks = await turnsThatRead(run, "check", asked, { need: 0, ask: prompts.CHECK_FORMAT })

  const { outcome } = run.decide("checks", 1, () => {
    const results = checks.map((check) => ({
      turn: check.key,
      result: check.ok && isKind(check.reading, "check") ? check.reading.result : null,
    }))
    const judged = issues.map(([lead], index) => ({ ...lead, check: results[index]?.result ?? null }))
    const complete = reviews.every(({ ok }) => ok) && !input.leftOut.some(({ gap }) => gap)
    return { kind: "checks", checks: results, outcome: reviewVerdict(judged, complete) }
  })
  return { outcome, stop: outcome, result: null }
}
