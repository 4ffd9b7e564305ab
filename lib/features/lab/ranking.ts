import type { Rank } from "./schema.ts"

export interface Score {
  reviewer: string
  plan: string
  total: number
}

/** Gaps under this are below what whole marks can tell apart. */
const SMALLEST_GAP = 0.3
const PASSES = 200

const mean = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length

/** Whether reviewers' overlaps link every plan to every other. If not, a plan's merit cannot be told from its reviewer's mood. */
export function isComparable(scores: readonly Score[], plans: readonly string[]): boolean {
  const linked = new Set(plans.slice(0, 1))
  for (const plan of linked) {
    const reviewers = scores.filter((score) => score.plan === plan).map(({ reviewer }) => reviewer)
    for (const score of scores) if (reviewers.includes(score.reviewer)) linked.add(score.plan)
  }
  return linked.size === plans.length
}

/** Fits each score as a plan's merit plus its reviewer's leniency, by least squares, and ranks by merit. */
export function ranked(scores: readonly Score[]): Rank[] {
  const byPlan = Map.groupBy(scores, ({ plan }) => plan)
  const byReviewer = Map.groupBy(scores, ({ reviewer }) => reviewer)
  let leniency = new Map<string, number>()
  const corrected = ({ total, reviewer }: Score): number => total - (leniency.get(reviewer) ?? 0)
  const merit = (plan: string): number => mean((byPlan.get(plan) ?? []).map(corrected))
  for (let pass = 0; pass < PASSES; pass++) {
    const offsets = [...byReviewer].map(([reviewer, given]): [string, number] => [
      reviewer,
      mean(given.map(({ total, plan }) => total - merit(plan))),
    ])
    const centre = mean(offsets.map(([, offset]) => offset))
    leniency = new Map(offsets.map(([reviewer, offset]) => [reviewer, offset - centre]))
  }

  const freedom = scores.length - byPlan.size - byReviewer.size + 1
  const variance =
    freedom > 0 ? scores.reduce((sum, score) => sum + (corrected(score) - merit(score.plan)) ** 2, 0) / freedom : 0
  const rows = [...byPlan]
    .map(([plan, given]) => ({
      plan,
      rank: 1,
      score: merit(plan),
      low: Math.min(...given.map(corrected)),
      high: Math.max(...given.map(corrected)),
      reviews: given.length,
    }))
    .sort((a, b) => b.score - a.score || a.plan.localeCompare(b.plan))
  let [leader] = rows
  for (const [index, row] of rows.entries()) {
    if (!leader) break
    const standardError = Math.sqrt(variance / leader.reviews + variance / row.reviews)
    if (leader.score - row.score >= Math.max(SMALLEST_GAP, standardError))
      leader = Object.assign(row, { rank: index + 1 })
    row.rank = leader.rank
  }
  return rows
}
