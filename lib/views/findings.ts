import { decisionsOf, type RunState, textOf } from "../log/fold.ts"
import type { ReviewInput } from "../log/inputs.ts"
import type { Issue } from "../log/readings.ts"
import { blocksChange, isBlocking } from "../rules/verdict.ts"
import { type Block, bullets, code, heading, line, prose, section } from "./blocks.ts"
import { failedTurns, modelsOf } from "./stats.ts"
import { oneLine, plural, words } from "./text.ts"

const LEFT_OUT_SHOWN = 4

export interface CheckedIssue {
  number: number
  state: "confirmed" | "refuted" | "unchecked"
  /** It is a reason for `request_changes`. */
  blocks: boolean
  members: Issue
  checker: string | null
  evidence: string | null
}

export function checkedIssues(run: RunState): CheckedIssue[] {
  const checks = decisionsOf(run, "checks")[0]?.checks ?? []
  return (decisionsOf(run, "issues")[0]?.issues ?? []).map((members, index) => {
    const { result = null, turn = "" } = checks[index] ?? {}
    return {
      number: index + 1,
      state: result === "confirmed" || result === "refuted" ? result : "unchecked",
      blocks: blocksChange({ ...members[0], check: result }),
      members,
      checker: run.turns.get(turn)?.seat ?? null,
      evidence: textOf(run, turn),
    }
  })
}

/** Some of the change was not looked at by every reviewer, or a finding's check failed. */
export function isIncomplete(state: RunState, input: ReviewInput): boolean {
  return !state.ending || failedTurns(state).length > 0 || input.leftOut.some(({ gap }) => gap)
}

function issueBlocks(run: RunState, { number, members, checker, evidence }: CheckedIssue): Block[] {
  const [lead, ...others] = members
  const place = ({ file, line, verified }: Issue[0]): string =>
    `${file}${line ? `:${line}` : ""}${verified ? "" : " (quote not found in the reviewed code)"}`
  return [
    heading(3, `${number}. ${lead.severity}: ${oneLine(lead.title, 200)}`),
    line(`${place(lead)}, raised by ${lead.seat}`),
    ...(lead.quote ? [code("", lead.quote)] : []),
    prose([lead.why, lead.fix && `Fix: ${lead.fix}`].filter(Boolean).join("\n\n")),
    ...(others.length
      ? [
          bullets(
            others.map(
              (each) =>
                `Also from ${each.seat} (${each.severity}, ${place(each)}): ${each.title}. ${each.why} Fix: ${each.fix}`,
            ),
          ),
        ]
      : []),
    ...(checker && evidence
      ? [line(`Checked by ${checker} (${modelsOf(run, checker)}): ${oneLine(evidence, 700)}`)]
      : []),
  ]
}

export function leftOutBlocks(leftOut: ReviewInput["leftOut"]): Block[] {
  const listed = [...Map.groupBy(leftOut, ({ reason }) => reason)].map(([reason, files]) => {
    const more = files.length > LEFT_OUT_SHOWN ? ` and ${files.length - LEFT_OUT_SHOWN} more` : ""
    return `${files
      .slice(0, LEFT_OUT_SHOWN)
      .map(({ path }) => path)
      .join(", ")}${more}: ${reason}`
  })
  return section("Left out", bullets(listed))
}

export function verdictLine(state: RunState, input: ReviewInput): string {
  const issues = checkedIssues(state)
  const blocking = issues.filter(({ blocks }) => blocks).map(({ number }) => number)
  const standing = issues.filter((issue) => issue.state !== "refuted").length
  const parts = [...state.turns.values()].filter(({ phase }) => phase === "review").length > input.seats.length
  return [
    `${words(state.ending?.outcome ?? "").replace(/^./, (first) => first.toUpperCase())}.`,
    blocking.length
      ? `Blocking: ${blocking.length > 1 ? "findings" : "finding"} ${blocking.join(", ")}.`
      : `${plural(standing, "finding")} standing, none blocking.`,
    `Reviewed: ${plural(input.changes.length, "file")}${input.base ? ` since ${input.base}` : ""}${parts ? ", split into parts to fit" : ""}.`,
    ...(isIncomplete(state, input) ? ["The review is incomplete."] : []),
  ].join(" ")
}

export function findingsBlocks(state: RunState, input: ReviewInput): Block[] {
  const issues = checkedIssues(state)
  const listed = (title: string, keep: (issue: CheckedIssue) => boolean): Block[] =>
    section(title, ...issues.filter(keep).flatMap((issue) => issueBlocks(state, issue)))
  return [
    ...(state.ending ? section("Verdict", line(verdictLine(state, input))) : []),
    ...listed("Confirmed", (issue) => issue.state === "confirmed"),
    ...listed("Unchecked", (issue) => issue.state === "unchecked" && isBlocking(issue.members[0])),
    ...listed("Minor, not checked", (issue) => !isBlocking(issue.members[0])),
    ...listed("Refuted", (issue) => issue.state === "refuted"),
    ...leftOutBlocks(input.leftOut),
    ...(state.foreign ? [] : [line(`The files are in ${input.folder}/`)]),
  ]
}
