import { clip, newestThatFit, tokensOf } from "../../base/tokens.ts"
import type { Answer, Repair, Run } from "../../engine/index.ts"
import { evidenceOf, historyBudget, majorityOf, request, tagged, turnsWithRepairs } from "../../engine/index.ts"
import type { Ending, Failure } from "../../log/events.ts"
import type { Seat } from "../../log/input.ts"
import * as prompts from "./prompts.ts"
import { readApproval } from "./read.ts"
import { isSamePlan } from "./revision.ts"
import type { Approval, Ricks, RicksInput } from "./schema.ts"

const REASON_TOKENS = 400

interface Plan {
  /** The turn that wrote it. */
  key: string
  text: string
  /** What its citations lead to. */
  evidence: string[]
}

type Objection = Approval & Omit<Plan, "text"> & { seat: Seat }

const toPlan = (answer: Answer<Ricks>): Plan => ({ key: answer.key, text: answer.text, evidence: evidenceOf([answer]) })

/** A review that outgrew its model's limit was a revision. Dropping its author would make a consensus out of dissent. */
const isCutOff = ({ kind }: Failure): boolean => kind === "truncated"

/** A plan under review. All of its state follows from the recorded turns. */
class PlanReview {
  /** The texts that the plan has had, by which a cycle is known. */
  earlier: string[] = []
  /** The reasons of the objections that have been met. */
  readonly fixed: string[] = []
  /** The reviewers that have said yes to this very text. */
  approved = new Set<Seat>()
  readonly dropped = new Set<Seat>()

  constructor(
    private readonly run: Run<Ricks>,
    private readonly input: RicksInput,
    public plan: Plan,
  ) {}

  /** One pass over the reviewers. Returns whether the plan came back to an earlier text. */
  async holdRound(round: number): Promise<boolean> {
    const { order, seats } = this.input
    const groups = order === "parallel" ? [seats] : seats.map((seat) => [seat])
    for (const [index, group] of groups.entries()) {
      const reviewers = group.filter((seat) => this.isUndecided(seat))
      const batch = `${round}.${index + 1}`
      const objections = await this.#askReviewers(`review/${batch}`, round, reviewers)
      if (objections.length === 0) continue
      this.earlier.push(this.plan.text)
      const plan = await this.#revise(`merge/${batch}`, round, objections)
      if (this.earlier.some((text) => isSamePlan(text, plan.text))) return true
      this.plan = plan
      // A reviewer is not asked about the text that it wrote.
      this.approved = new Set(objections.filter(({ key }) => key === plan.key).map(({ seat }) => seat))
      this.fixed.push(...objections.map(({ reason }) => clip(reason, REASON_TOKENS)).filter(Boolean))
    }
    return false
  }

  isUndecided(seat: Seat): boolean {
    return !this.dropped.has(seat) && !this.approved.has(seat)
  }

  /** Notes the reviewers' approvals, drops those that fail, and returns the objections. */
  async #askReviewers(batch: string, round: number, reviewers: Seat[]): Promise<Objection[]> {
    const { run, input, fixed } = this
    const plan = [...tagged("plan", this.plan.text), ...this.plan.evidence]
    const format = prompts.FORMAT[input.strategy]
    const requests = reviewers.map((seat) => {
      const kept = newestThatFit(fixed, historyBudget(input, seat, plan), (reason) => tokensOf(reason) + 10)
      const history = fixed.slice(fixed.length - kept).flatMap((reason) => tagged("fixed-earlier", reason))
      return request(input, seat, {
        phase: "review",
        round,
        access: round === 1 ? "opening" : "later",
        prompt: [...history, ...plan, `You are ${seat.name}. `, prompts.REVIEW + format],
        read: (reply) => readApproval(reply, input.strategy, this.plan.text),
      })
    })
    const mayDrop = input.seats.length - this.dropped.size - majorityOf(input.seats.length)
    const need = Math.max(0, reviewers.length - mayDrop)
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
    const briefly = requests
      .filter((_, index) => first[index]?.ok === false && isCutOff(first[index].failure))
      .map((asked) => ({ ...asked, mustRead: true, tools: [], prompt: [...asked.prompt, prompts.REASON_ONLY] }))
    const second = await run.turns(`brief/${batch}`, briefly, { need: need - first.filter(({ ok }) => ok).length })
    const results = first.map((result) => second.find(({ seat }) => seat === result.seat) ?? result)
    return results.flatMap((result) => {
      if (!result.ok || !result.reading) this.dropped.add(result.seat)
      else if (result.reading.approved) this.approved.add(result.seat)
      else return [{ key: result.key, seat: result.seat, ...result.reading, evidence: evidenceOf([result]) }]
      return []
    })
  }

  /** A lone revision is the new plan. Several, or an objection without one, go to the drafter. */
  async #revise(batch: string, round: number, objections: Objection[]): Promise<Plan> {
    const { run, input } = this
    const [only] = objections
    if (only?.plan && objections.length === 1) return { key: only.key, text: only.plan, evidence: only.evidence }
    const reasons = objections.flatMap(({ reason, evidence }) => [...tagged("objection", reason), ...evidence])
    const given = [...tagged("plan", this.plan.text), ...reasons]
    const revisions = objections.flatMap(({ plan }) => (plan ? tagged("proposed-revision", plan) : []))
    // Half a revision would mislead, so where they do not all fit the drafter works from the objections.
    const fit = tokensOf(revisions) <= historyBudget(input, input.judge, given) ? revisions : []
    const prompt = [...given, ...fit, prompts.MERGE]
    return toPlan(
      await run.turn(batch, request(input, input.judge, { phase: "merge", access: "later", round, prompt })),
    )
  }
}

export async function ricks(run: Run<Ricks>, input: RicksInput): Promise<Ending> {
  const prompt = [...(input.chat?.isForOneTurn ? tagged("conversation", input.chat.text) : []), prompts.DRAFT]
  const asked = request(input, input.judge, { phase: "draft", access: "opening", round: 0, prompt })
  const review = new PlanReview(run, input, toPlan(await run.turn("draft", asked)))
  const listNames = (seats: Set<Seat>): string[] =>
    input.seats.filter((seat) => seats.has(seat)).map(({ name }) => name)

  for (let round = 1; ; round++) {
    // A yes that was given before the user's note says nothing about the plan in its light.
    if (input.reopened.includes(round)) Object.assign(review, { approved: new Set(), earlier: [] })
    const cycled = await review.holdRound(round)
    const agreed = !input.seats.some((seat) => review.isUndecided(seat))
    const reason = cycled ? "cycle" : agreed ? "consensus" : round >= input.rounds ? "round_limit" : null
    const { stop } = await run.step(`pass/${round}`, () => ({
      kind: "pass",
      round,
      plan: review.plan.key,
      approved: listNames(review.approved),
      dropped: listNames(review.dropped),
      stop: input.reopened.some((later) => later > round) ? null : reason,
    }))
    if (stop) return { outcome: stop === "consensus" ? "consensus" : "split", stop, result: review.plan.key }
  }
}
