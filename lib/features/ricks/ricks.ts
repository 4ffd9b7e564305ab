import { clip, newestThatFit, tokensOf } from "../../base/tokens.ts"
import type { Answer, Repair, Run } from "../../engine/index.ts"
import { evidenceOf, historyBudget, majorityOf, request, tagged, turnsWithRepairs } from "../../engine/index.ts"
import type { Ending, Failure } from "../../log/events.ts"
import type { Seat } from "../../log/input.ts"
import * as prompts from "./prompts.ts"
import { readApproval } from "./read.ts"
import { isSamePlan } from "./revision.ts"
import type { Ricks, RicksInput } from "./schema.ts"

const REASON_TOKENS = 400

interface Plan {
  /** The turn that wrote it. */
  key: string
  text: string
  /** What its citations lead to. */
  evidence: string[]
}

interface Objection {
  seat: Seat
  key: string
  reason: string
  plan: string | null
  evidence: string[]
}

/** Where the review stands. All of it follows from the recorded turns. */
interface Progress {
  plan: Plan
  earlier: string[]
  fixed: string[]
  /** The reviewers that have said yes to this very text. */
  approved: Set<Seat>
  active: Set<Seat>
}

async function askDrafter(
  run: Run<Ricks>,
  input: RicksInput,
  batch: string,
  round: number,
  prompt: string[],
): Promise<Plan> {
  const step =
    round === 0 ? ({ phase: "draft", access: "opening" } as const) : ({ phase: "merge", access: "later" } as const)
  const answer = await run.turn(batch, request(input, input.judge, { ...step, round, prompt }))
  return { key: answer.key, text: answer.text, evidence: evidenceOf([answer]) }
}

/** Asks `reviewers` about the plan, notes their approvals, drops those that fail, and returns the objections. */
async function review(
  run: Run<Ricks>,
  input: RicksInput,
  progress: Progress,
  batch: string,
  round: number,
  reviewers: Seat[],
): Promise<Objection[]> {
  const plan = [...tagged("plan", progress.plan.text), ...progress.plan.evidence]
  const format = prompts.FORMAT[input.strategy]
  const requests = reviewers.map((seat) => {
    const kept = newestThatFit(progress.fixed, historyBudget(input, seat, plan), (reason) => tokensOf(reason) + 10)
    const fixed = progress.fixed
      .slice(progress.fixed.length - kept)
      .flatMap((reason) => tagged("fixed-earlier", reason))
    return request(input, seat, {
      phase: "review",
      round,
      access: round === 1 ? "opening" : "later",
      prompt: [...fixed, ...plan, `You are ${seat.name}. `, prompts.REVIEW + format],
      read: (reply) => readApproval(reply, input.strategy, progress.plan.text),
    })
  })
  const mayDrop = progress.active.size - majorityOf(input.seats.length)
  const need = Math.max(0, reviewers.length - mayDrop)
  // A reply that outgrew its model's limit was a revision. Dropping its author would make a consensus out of dissent.
  const isCutOff = ({ kind }: Failure): boolean => kind === "truncated"
  const repairOf = ({ reading }: Answer<Ricks>): Repair | null =>
    reading && !reading.hasBadEdits
      ? null
      : { ask: [(reading ? prompts.BAD_EDITS : prompts.REPAIR) + format], withPrompt: true }
  const answers = await turnsWithRepairs(run, input, batch, requests, {
    need,
    tolerates: isCutOff,
    repairOf,
    mustRead: true,
  })
  // An objection stands, whatever becomes of its edits.
  const first = answers.map(({ first: own, repair }) =>
    own.ok && own.reading && !(repair?.ok && repair.reading?.plan) ? own : (repair ?? own),
  )
  const cutOff = requests.filter((_, index) => first[index]?.ok === false && isCutOff(first[index].failure))
  const briefly = cutOff.map((asked) => ({
    ...asked,
    mustRead: true,
    tools: [],
    prompt: [...asked.prompt, prompts.REASON_ONLY],
  }))
  const second = await run.turns(`brief/${batch}`, briefly, { need: need - first.filter(({ ok }) => ok).length })
  const results = first.map((result) => second.find(({ seat }) => seat === result.seat) ?? result)
  return results.flatMap((result) => {
    if (!result.ok || !result.reading) progress.active.delete(result.seat)
    else if (result.reading.approved) progress.approved.add(result.seat)
    else return [{ key: result.key, seat: result.seat, ...result.reading, evidence: evidenceOf([result]) }]
    return []
  })
}

/** A lone revision is the new plan. Several, or an objection without one, go to the drafter. */
function nextPlan(
  run: Run<Ricks>,
  input: RicksInput,
  progress: Progress,
  batch: string,
  round: number,
  objections: Objection[],
): Plan | Promise<Plan> {
  const [only] = objections
  if (only?.plan && objections.length === 1) return { key: only.key, text: only.plan, evidence: only.evidence }
  const plan = tagged("plan", progress.plan.text)
  const reasons = objections.flatMap(({ reason, evidence }) => [...tagged("objection", reason), ...evidence])
  const revisions = objections.flatMap((objection) =>
    objection.plan ? tagged("proposed-revision", objection.plan) : [],
  )
  // Half a revision would mislead, so where they do not all fit the drafter works from the objections.
  const fit = tokensOf(revisions) <= historyBudget(input, input.judge, [...plan, ...reasons]) ? revisions : []
  return askDrafter(run, input, `merge/${batch}`, round, [...plan, ...reasons, ...fit, prompts.MERGE])
}

/** One pass over the reviewers. Returns whether the plan came back to an earlier text. */
async function pass(run: Run<Ricks>, input: RicksInput, progress: Progress, round: number): Promise<boolean> {
  const groups = input.order === "parallel" ? [input.seats] : input.seats.map((seat) => [seat])
  for (const [index, group] of groups.entries()) {
    const reviewers = group.filter((seat) => progress.active.has(seat) && !progress.approved.has(seat))
    const batch = `${round}.${index + 1}`
    const objections = await review(run, input, progress, `review/${batch}`, round, reviewers)
    if (objections.length === 0) continue
    progress.earlier.push(progress.plan.text)
    const plan = await nextPlan(run, input, progress, batch, round, objections)
    if (progress.earlier.some((text) => isSamePlan(text, plan.text))) return true
    progress.plan = plan
    progress.approved = new Set(
      objections.filter(({ key }) => input.authorApproves && key === plan.key).map(({ seat }) => seat),
    )
    progress.fixed.push(...objections.map(({ reason }) => clip(reason, REASON_TOKENS)).filter(Boolean))
  }
  return false
}

export async function ricks(run: Run<Ricks>, input: RicksInput): Promise<Ending> {
  const conversation = input.chat?.isForOneTurn ? tagged("conversation", input.chat.text) : []
  const draft = await askDrafter(run, input, "draft", 0, [...conversation, prompts.DRAFT])
  const progress: Progress = { plan: draft, earlier: [], fixed: [], approved: new Set(), active: new Set(input.seats) }
  const names = (isListed: (seat: Seat) => boolean): string[] => input.seats.filter(isListed).map(({ name }) => name)

  for (let round = 1; ; round++) {
    // A yes that was given before the user's note says nothing about the plan in its light.
    if (input.reopened.includes(round)) Object.assign(progress, { approved: new Set(), earlier: [] })
    const cycled = await pass(run, input, progress, round)
    const { stop } = await run.step(`pass/${round}`, () => {
      const agreed = [...progress.active].every((seat) => progress.approved.has(seat))
      const reason = cycled ? "cycle" : agreed ? "consensus" : round >= input.rounds ? "round_limit" : null
      return {
        kind: "pass",
        round,
        plan: progress.plan.key,
        approved: names((seat) => progress.approved.has(seat)),
        dropped: names((seat) => !progress.active.has(seat)),
        stop: input.reopened.some((later) => later > round) ? null : reason,
      }
    })
    if (stop) return { outcome: stop === "consensus" ? "consensus" : "split", stop, result: progress.plan.key }
  }
}
