import { oneLine, plural, words } from "../../base/text.ts"
import type { RunState } from "../../log/fold.ts"
import { decisionsOf, textOf } from "../../log/fold.ts"
import type { Block } from "../../render/blocks.ts"
import { bullets, code, heading, line, prose, section } from "../../render/blocks.ts"
import { failedTurns, modelsOf } from "../../render/totals.ts"
import type { RunView } from "../../render/view.ts"
import type { Claim, Review, ReviewInput, Ruling } from "./schema.ts"
import { blocksChange, isBlocking } from "./verdict.ts"

const LEFT_OUT_SHOWN = 4
const CLAIMS_SHOWN = 12

/** One claim with its own ruling. */
export interface CheckedClaim extends Omit<Claim, "code" | "certain"> {
  state: "confirmed" | "refuted" | "unchecked"
  /** It is a reason for `request_changes`. */
  blocks: boolean
  checker: string | null
  evidence: string | null
}

/** An issue stands as the strongest of its claims does, which is its first member. */
export interface CheckedIssue extends Pick<CheckedClaim, "state" | "blocks" | "checker" | "evidence"> {
  number: number
  members: [CheckedClaim, ...CheckedClaim[]]
}

function checkedClaim(
  run: RunState<Review>,
  { code: _, certain: __, ...claim }: Claim,
  ruling: Ruling | undefined,
): CheckedClaim {
  const { result = null, turn = "" } = ruling ?? {}
  return {
    ...claim,
    state: result === "confirmed" || result === "refuted" ? result : "unchecked",
    blocks: blocksChange({ ...claim, check: result }),
    checker: run.turns.get(turn)?.seat ?? null,
    evidence: textOf(run, turn),
  }
}

function strongestFirst(a: CheckedClaim, b: CheckedClaim): number {
  const order = ["confirmed", "unchecked", "refuted"]
  return Number(b.blocks) - Number(a.blocks) || order.indexOf(a.state) - order.indexOf(b.state)
}

export function checkedIssues(run: RunState<Review>): CheckedIssue[] {
  const checks = decisionsOf(run, "checks")[0]?.checks ?? []
  return (decisionsOf(run, "issues")[0]?.issues ?? []).map(([first, ...rest], index) => {
    const check = checks[index]
    const members: CheckedIssue["members"] = [
      checkedClaim(run, first, check),
      ...rest.map((claim, nth) => checkedClaim(run, claim, check?.others ? check.others[nth] : check)),
    ]
    const [{ state, blocks, checker, evidence }] = members.sort(strongestFirst)
    return { number: index + 1, state, blocks, members, checker, evidence }
  })
}

/** Some of the change was not looked at by every reviewer, a review could not be read, or a finding's check failed. */
export function isIncomplete(state: RunState<Review>): boolean {
  const unread = decisionsOf(state, "checks")[0]?.unread ?? false
  return !state.ending || unread || failedTurns(state).length > 0 || state.input.leftOut.some(({ gap }) => gap)
}

function issueBlocks(run: RunState<Review>, { number, members }: CheckedIssue): Block[] {
  const [lead, ...others] = members
  const place = ({ file, line, verified }: CheckedClaim): string =>
    `${file}${line ? `:${line}` : ""}${verified ? "" : " (quote not found in the reviewed code)"}`
  const ruling = ({ checker, evidence }: CheckedClaim): string[] =>
    checker && evidence ? [`Checked by ${checker} (${modelsOf(run, checker)}): ${oneLine(evidence, 700)}`] : []
  const also = others.slice(0, CLAIMS_SHOWN).map((each) => {
    const said = `Also from ${each.seat} (${each.severity}, ${each.state}, ${place(each)}): ${each.title}. ${each.why} Fix: ${each.fix}`
    return [said, ...(each.state === lead.state ? [] : ruling(each))].join(" ")
  })
  const more = others.length - also.length
  return [
    heading(3, `${number}. ${lead.severity}: ${oneLine(lead.title, 200)}`),
    line(`${place(lead)}, raised by ${lead.seat}`),
    ...(lead.quote ? [code("", lead.quote)] : []),
    prose([lead.why, lead.fix && `Fix: ${lead.fix}`].filter(Boolean).join("\n\n")),
    ...ruling(lead).map(line),
    ...(also.length
      ? [bullets([...also, ...(more ? [`And ${more} more like these, which \`--json\` lists.`] : [])])]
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

function verdictLine(state: RunState<Review>): string {
  const { input } = state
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
    ...(isIncomplete(state) ? ["The review is incomplete."] : []),
    ...(decisionsOf(state, "checks")[0]?.unread ? ["Not every reviewer gave a review that could be read whole."] : []),
  ].join(" ")
}

function findingsBlocks(state: RunState<Review>): Block[] {
  const { input } = state
  const issues = checkedIssues(state)
  const listed = (title: string, keep: (issue: CheckedIssue) => boolean): Block[] =>
    section(title, ...issues.filter(keep).flatMap((issue) => issueBlocks(state, issue)))
  return [
    ...(state.ending ? section("Verdict", line(verdictLine(state))) : []),
    ...listed("Confirmed", (issue) => issue.state === "confirmed"),
    ...listed("Unchecked", (issue) => issue.state === "unchecked" && isBlocking(issue.members[0])),
    ...listed("Minor, not checked", (issue) => issue.state === "unchecked" && !isBlocking(issue.members[0])),
    ...listed("Refuted", (issue) => issue.state === "refuted"),
    ...leftOutBlocks(input.leftOut),
    ...(state.foreign ? [] : [line(`The files are in ${input.folder}/`)]),
  ]
}

/** Code writes a review's conclusion, since no model gives one. */
function verdictText(state: RunState<Review>): string {
  const standing = checkedIssues(state).filter((issue) => issue.state !== "refuted")
  const titles = standing.map(
    ({ number, members: [{ severity, title, file }] }) => `${number}. ${severity}: ${title} (${file})`,
  )
  return [verdictLine(state), ...titles].join("\n")
}

export const reviewView: RunView<Review> = {
  kind: () => "code review",
  blocks: findingsBlocks,
  verdict: verdictText,
  saw: ({ changes }) => [plural(changes.length, "changed file")],
  json: (state) => ({
    folder: state.input.folder,
    complete: !isIncomplete(state),
    findings: checkedIssues(state),
    left_out: state.input.leftOut,
  }),
  describeReading: (reading) =>
    reading.kind === "check" ? reading.result : plural(reading.findings.length, "finding"),
  describeDecision: (decision) =>
    decision.kind === "issues"
      ? `Merged ${plural(decision.issues.flat().length, "finding")} into ${decision.issues.length}`
      : null,
}
