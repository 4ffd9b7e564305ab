import { undecorated, withoutThinking } from "./speech.ts"

export const RUBRIC = {
  clarity: 0.2,
  feasibility: 0.25,
  scalability: 0.2,
  maintainability: 0.2,
  completeness: 0.15,
} as const

export interface PlanScore {
  label: string
  /** In the rubric's order, each from 0 to 10. */
  marks: number[]
  comment: string
}

const CRITERIA = Object.keys(RUBRIC).map(
  (name) => new RegExp(`\\b${name}\\b[\\s:=|]{0,6}(-?\\d+(?:\\.\\d+)?)(?: ?/ ?(\\d+))?`, "gi"),
)
const PLAN_HEADING = /^(?:#{1,6} *|\*\*)?(?:\*\*)?(?:review of )?(?:plan|方案) ([A-Z])\b(?:\*\*|:|：| ?[—–(-]|\s*$)/i
const SCORES_LINE = /^scores?(?: for)?(?: plan)? ([A-Z])\b/i

function marksIn(text: string): number[] | null {
  const marks = CRITERIA.map((pattern) => {
    const [, mark, outOf = "10"] = [...text.matchAll(pattern)].at(-1) ?? []
    return outOf === "10" ? Number(mark) : Number.NaN
  })
  return marks.every((mark) => mark >= 0 && mark <= 10) ? marks : null
}

/** A review with a whole set of marks for every one of `labels`, or null. */
export function readScores(reply: string, labels: readonly string[]): { kind: "scores"; plans: PlanScore[] } | null {
  const sections = new Map<string, string[]>(labels.map((label) => [label, []]))
  let current = labels.length === 1 ? labels[0] : undefined
  for (const line of withoutThinking(reply).split("\n")) {
    const scored = SCORES_LINE.exec(undecorated(line.slice(0, 200)))?.[1]
    const headed = PLAN_HEADING.exec(line)?.[1]
    // Any other heading at the top level ends a plan's section: a closing comparison is no review of one plan.
    if (headed || /^#{1,2} /.test(line)) current = headed?.toUpperCase() ?? (labels.length === 1 ? current : undefined)
    sections.get(scored?.toUpperCase() ?? current ?? "")?.push(line)
  }
  const plans = [...sections].flatMap(([label, lines]) => {
    const comment = lines.join("\n").trim()
    const marks = marksIn(undecorated(comment))
    return marks ? [{ label, marks, comment }] : []
  })
  return plans.length === labels.length ? { kind: "scores", plans } : null
}

export function weighted(marks: readonly number[]): number {
  return Object.values(RUBRIC).reduce((sum, weight, index) => sum + weight * (marks[index] ?? 0), 0)
}
