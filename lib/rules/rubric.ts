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
  (name) =>
    new RegExp(
      `\\b${name}\\b(?:\\s{0,3}[:=|]\\s{0,3}|(?<=SCORES[^\\n]{0,120}) )(-?\\d+(?:\\.\\d+)?)(?: ?/ ?(\\d+))?`,
      "gi",
    ),
)
const PLAN_HEADING = /^(?:#{1,6} *|\*\*)?(?:\*\*)?(?:review of )?(?:plan|方案) ([A-Z])\b(?:\*\*|:|：| ?[—–(-]|\s*$)/i
const SCORES_LINE = /^scores?(?: for)?(?: plan)? ([A-Z])\b/i

function marksIn(text: string, which: 0 | -1): number[] | null {
  const marks = CRITERIA.map((pattern) => {
    const [, mark, outOf = "10"] = [...text.matchAll(pattern)].at(which) ?? []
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
    // A closing comparison is no review of one plan.
    const closes = labels.length > 1 && /^#{1,2} .*(?:compar|overall|rank|conclusion|recommend|对比|总结)/i.test(line)
    current = closes ? undefined : ((scored ?? headed)?.toUpperCase() ?? current)
    sections.get(current ?? "")?.push(line)
  }
  const plans = [...sections].flatMap(([label, lines]) => {
    const comment = lines.join("\n").trim()
    // The marks are those on or just after the scores line, whatever the prose around it says.
    const at = lines.findLastIndex((line) => SCORES_LINE.test(undecorated(line.slice(0, 200))))
    const marks = at < 0 ? marksIn(undecorated(comment), -1) : marksIn(undecorated(lines.slice(at).join("\n")), 0)
    return marks ? [{ label, marks, comment }] : []
  })
  return plans.length === labels.length ? { kind: "scores", plans } : null
}

export function weighted(marks: readonly number[]): number {
  return Object.values(RUBRIC).reduce((sum, weight, index) => sum + weight * (marks[index] ?? 0), 0)
}
