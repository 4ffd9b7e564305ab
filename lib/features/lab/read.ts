import { comparable } from "../../replies/markers.ts"
import type { Scores } from "./schema.ts"

export const RUBRIC = {
  clarity: 0.2,
  feasibility: 0.25,
  scalability: 0.2,
  maintainability: 0.2,
  completeness: 0.15,
} as const

/** "## plan a", perhaps with a title after it. */
const PLAN_HEADING = /^(?:#+ plan ([a-z])\b|plan ([a-z]):?$)/
/** "scores a: clarity=8 …" */
const SCORES_LINE = /^(?:#+ )?scores ([a-z]) ?:(.*)$/

/** A mark for every criterion, and nothing else. */
function marksIn(value: string): number[] | null {
  const pairs = value.match(/[^\s,;]+/g) ?? []
  const marks = Object.keys(RUBRIC).map((name) =>
    Number(pairs.find((pair) => pair.startsWith(`${name}=`))?.match(/=(\d+(?:\.\d+)?)(?:\/10)?$/)?.[1]),
  )
  return pairs.length === marks.length && marks.every((mark) => mark <= 10) ? marks : null
}

/** A review with one set of marks for every one of `labels`, or null. A plan's review ends at its marks. */
export function readScores(reply: string, labels: readonly string[]): Scores | null {
  const scored: { label: string; marks: number[] | null; comment: string }[] = []
  const comments = new Map<string, string[]>()
  let comment: string[] = []
  for (const line of reply.split("\n")) {
    const plain = comparable(line)
    const [, inHeading, alone] = PLAN_HEADING.exec(plain) ?? []
    const headed = inHeading ?? alone
    if (headed) {
      comment = comments.get(headed) ?? []
      comments.set(headed, comment)
    }
    const [, letter, value = ""] = SCORES_LINE.exec(plain) ?? []
    if (!letter) {
      comment.push(line)
      continue
    }
    const text = [...(comments.get(letter) ?? comment), line].join("\n").trim()
    scored.push({ label: letter.toUpperCase(), marks: marksIn(value.replace(/ ?= ?/g, "=")), comment: text })
    comment = []
  }
  const plans = labels.flatMap((label) => {
    const [first, ...again] = scored.filter((score) => score.label === label)
    const marks = first?.marks
    return marks && again.every((other) => Bun.deepEquals(other.marks, marks)) ? [{ ...first, marks }] : []
  })
  return plans.length === labels.length ? { kind: "scores", plans } : null
}

export function weighted(marks: readonly number[]): number {
  return Object.values(RUBRIC).reduce((sum, weight, index) => sum + weight * (marks[index] ?? 0), 0)
}
