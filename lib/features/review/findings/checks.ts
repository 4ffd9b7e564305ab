import { clip } from "../../../base/tokens.ts"
import { request, tagged } from "../../../engine/prompt.ts"
import { turnsThatRead } from "../../../engine/repair.ts"
import type { TurnRequest, TurnResult } from "../../../engine/request.ts"
import type { Run } from "../../../engine/run.ts"
import { isKind } from "../../../log/fold.ts"
import type { Seat } from "../../../log/input.ts"
import { comparable } from "../../../replies/markers.ts"
import { numberedNear } from "../change/hunks.ts"
import { roomFor } from "../change/split.ts"
import * as prompts from "../prompts.ts"
import { houseRules } from "../prompts.ts"
import type { Check, Claim, Issue, Review, ReviewInput, Ruling } from "../schema.ts"
import { wordingOf } from "./issues.ts"
import { readCheck } from "./read.ts"
import { isBlocking } from "./verdict.ts"

/** Further claims are not paid for. They stay unchecked, and so they stand. */
const MOST_CHECKS = 40
const MOST_CHECKS_OF_ONE = 6
const PART_TOKENS = 6000
const DIFF_LINES = 40

const TERMS = { need: 0, ask: prompts.CHECK_REPAIR + prompts.CHECK_FORMAT }

function stated({ title, file, line, verified, quote, why }: Claim): string {
  return `${title}\nAt ${file}:${line ?? "?"}${verified ? "" : " (this quote is not in the changed code)"}:\n${quote}\n${why}`
}

interface Case {
  id: string
  /** The file and the line are the first one's. */
  claims: Issue
  code: string | undefined
  diff: string | undefined
  task: string[]
  round: number
}

function checkRequest(input: ReviewInput, seat: Seat, { id, claims, code, diff, task, round }: Case): TurnRequest {
  const [{ file, nearDismissed }] = claims
  const tokens = Math.min(PART_TOKENS, roomFor(input, seat) / 3)
  const prompt = [
    ...houseRules(input),
    ...(diff ? tagged("diff", clip(diff, tokens)) : []),
    ...(code ? tagged("code", clip(code, tokens), { path: file }) : []),
    ...tagged("claim", clip(claims.map(stated).join("\n\n"), tokens)),
    ...task,
  ]
  const read = (reply: string): Check | null => readCheck(reply, nearDismissed !== undefined)
  return request({ ...input, map: "" }, seat, {
    id,
    phase: "check",
    round,
    access: "opening",
    prompt,
    read,
    checksCitations: false,
  })
}

/** A seat that had no part in the finding, or else the judge. */
function checkerOf(input: ReviewInput, able: readonly Seat[], issue: Issue, index: number): Seat {
  const others = able.filter(({ name }) => !issue.some(({ seat }) => seat === name))
  return others[index % others.length] ?? input.judge
}

function checkIn(result: TurnResult<Review> | undefined): Check | null {
  return result?.ok && isKind(result.reading, "check") ? result.reading : null
}

/** The open blocking findings of the review before, each put to a checker with the code as it is now. */
export async function rechecked(run: Run<Review>, input: ReviewInput, carried: readonly Issue[]): Promise<Issue[]> {
  const isOpen = (claim: Claim): boolean => isBlocking(claim) && !claim.certain && !claim.dismissed
  const open = input.later?.isUnchanged ? [] : carried.filter((issue) => issue.some(isOpen)).slice(0, MOST_CHECKS)
  const requests = open.map((issue, index) => {
    const [lead, ...rest] = issue
    const patch = input.later?.delta.find(({ path }) => path === lead.file)?.patch
    return checkRequest(input, checkerOf(input, input.seats, issue, index), {
      id: String(index + 1),
      claims: [{ ...lead, nearDismissed: undefined }, ...rest],
      code: lead.code || "(The file is gone.)",
      diff: patch && numberedNear(patch, lead.line, DIFF_LINES),
      task: [prompts.RECHECK + prompts.CHECK_FORMAT],
      round: 1,
    })
  })
  const results = await turnsThatRead(run, input, "recheck", requests, TERMS)
  return carried.map((issue): Issue => {
    const result = results[open.indexOf(issue)]
    const found = checkIn(result)?.result
    if (found !== "confirmed" && found !== "refuted") return issue
    const [lead, ...rest] = issue
    const settled = { standing: found === "refuted" ? "fixed" : "confirmed", checkedIn: result?.key } as const
    return [{ ...lead, ...settled }, ...rest.map((claim) => ({ ...claim, ...settled }))]
  })
}

function taskFor({ dismissals }: ReviewInput, { nearDismissed = [] }: Claim): string[] {
  const near = dismissals.filter(({ id }) => nearDismissed.includes(id))
  const known = near.flatMap(({ wordings }) => tagged("dismissed", wordings[0] ?? ""))
  return [...known, prompts.CHECK + (near.length ? prompts.MAY_BE_DISMISSED : "") + prompts.CHECK_FORMAT]
}

/**
 * A ruling for each claim of each issue. Merging may have put two faults together, so every wording in a blocking issue
 * that has no standing yet is checked by itself, by one of the `able` seats.
 */
export async function rulingsOn(
  run: Run<Review>,
  input: ReviewInput,
  issues: readonly Issue[],
  able: readonly Seat[],
): Promise<Ruling[][]> {
  const requests: TurnRequest[] = []
  const checkIds = issues.map((issue, index) => {
    const [lead] = issue
    const patch = input.changes.find(({ path }) => path === lead.file)?.patch
    const byWording = new Map<string, string>()
    return issue.map((claim) => {
      if (!isBlocking(lead) || claim.standing || claim.dismissed || claim.certain) return undefined
      const wording = comparable(wordingOf(claim))
      if (!byWording.has(wording) && requests.length < MOST_CHECKS && byWording.size < MOST_CHECKS_OF_ONE) {
        const id = byWording.size ? `${index + 1}.${byWording.size + 1}` : String(index + 1)
        byWording.set(wording, id)
        const diff = patch && numberedNear(patch, claim.line, DIFF_LINES)
        const asked: Case = { id, claims: [claim], code: lead.code, diff, task: taskFor(input, claim), round: 2 }
        requests.push(checkRequest(input, checkerOf(input, able, issue, index), asked))
      }
      return byWording.get(wording)
    })
  })
  const checks = await turnsThatRead(run, input, "check", requests, TERMS)
  const byId = new Map(requests.map(({ id }, index) => [id, checks[index]]))
  return checkIds.map((ids) =>
    ids.map((id): Ruling => {
      const check = checkIn(byId.get(id))
      return {
        turn: byId.get(id)?.key ?? "",
        result: check?.result ?? null,
        ...(check?.severity && { severity: check.severity }),
      }
    }),
  )
}
