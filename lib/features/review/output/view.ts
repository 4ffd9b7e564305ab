import { firstFew, oneLine, plural } from "../../../base/text.ts"
import type { RunState } from "../../../log/fold.ts"
import type { Block } from "../../../render/blocks.ts"
import { bullets, code, folded, line, prose, section } from "../../../render/blocks.ts"
import { seatAndModel } from "../../../render/totals.ts"
import type { RunView } from "../../../render/view.ts"
import type { CheckedClaim, CheckedIssue } from "../findings/result.ts"
import { checkedIssues, isIncomplete, placeOf } from "../findings/result.ts"
import { isBlocking, stands } from "../findings/verdict.ts"
import type { Review, ReviewInput } from "../schema.ts"
import { reviewLead, verdictLine } from "./lead.ts"

const LEFT_OUT_SHOWN = 4
const CLAIMS_SHOWN = 12

const STATUS = { new: "new", open: "still open", fixed: "fixed" }

/** A claim that was refuted needs no fix. */
function claimBlocks({ why, fix, state }: CheckedClaim): Block[] {
  const text = [why, fix && state !== "refuted" && `Fix:${/^\s*(?:```|~~~|[-*] |\d+\. )/.test(fix) ? "\n" : " "}${fix}`]
  return [prose(text.filter(Boolean).join("\n\n"))]
}

/** A wording on another line may be another fault, so its title stays in view. */
function otherWordings([lead, ...others]: CheckedIssue["members"]): Block[] {
  const elsewhere = others.filter((each) => each.blocks && each.line !== lead.line).slice(0, CLAIMS_SHOWN)
  const items = others.flatMap((each) => [
    line(`${each.seat} (${each.severity}, ${each.state}, ${placeOf(each)}): ${each.title}`),
    ...claimBlocks(each),
  ])
  return [
    ...elsewhere.map((each) => line(`Also at ${placeOf(each)}: ${oneLine(each.title, 200)}`)),
    ...(others.length
      ? [folded(`${plural(others.length, "other wording")}, in the exports and \`--json\``, items)]
      : []),
  ]
}

export function issueBlocks(run: RunState<Review>, { number, id, status, members }: CheckedIssue): Block[] {
  const [lead] = members
  const { checker, evidence } = lead
  const raisers = [...new Set(members.map(({ seat }) => seat))].join(", ")
  const facts = [`${placeOf(lead)}, raised by ${raisers}`, ...(run.input.later ? [STATUS[status]] : []), `id ${id}`]
  const isSetAside = lead.state === "refuted"
  const title = `${number}. ${isSetAside ? `Refuted (claimed as ${lead.severity})` : lead.severity}: ${lead.title}`
  const claim = [...(lead.quote ? [code("", lead.quote)] : []), ...claimBlocks(lead)]
  const check =
    checker && evidence
      ? [line(`${isSetAside ? "Refuted" : "Checked"} by ${seatAndModel(run, checker)}:`), prose(evidence)]
      : []
  return [
    { kind: "heading", level: 3, text: oneLine(title, 240), anchor: `finding-${number}`, isSetAside },
    line(facts.join(" · ")),
    ...claim,
    ...check,
    ...otherWordings(members),
  ]
}

function shortLine({ number, members: [lead] }: CheckedIssue): string {
  return `Finding ${number}: ${oneLine(lead.title, 200)} (${placeOf(lead)})`
}

/** The team's earlier dismissals are only counted. Those that come with the change are named, for its readers to weigh. */
function dismissedBlocks({ input }: RunState<Review>): Block[] {
  const own = input.dismissals.filter(({ isOwn }) => isOwn)
  return section(
    "Dismissed by this change",
    bullets(own.map(({ title, file, reason }) => `${oneLine(title, 200)} (${file}): ${reason}`)),
  )
}

export function leftOutBlocks(leftOut: ReviewInput["leftOut"]): Block[] {
  const listed = [...Map.groupBy(leftOut, ({ reason }) => reason)].map(([reason, files]) => {
    const paths = files.map(({ path }) => path)
    return `${firstFew(paths, LEFT_OUT_SHOWN)}: ${reason}`
  })
  return section("Left out", bullets(listed))
}

function findingsBlocks(state: RunState<Review>): Block[] {
  const { input } = state
  const issues = checkedIssues(state)
  const listed = (title: string, keep: (issue: CheckedIssue) => boolean): Block[] =>
    section(title, ...issues.filter(keep).flatMap((issue) => issueBlocks(state, issue)))
  return [
    ...listed("Corroborated", (issue) => issue.state === "corroborated" && isBlocking(issue.members[0])),
    ...listed("Confirmed", (issue) => issue.state === "confirmed" && isBlocking(issue.members[0])),
    ...listed("Unchecked", (issue) => issue.state === "unchecked" && isBlocking(issue.members[0])),
    ...listed("Minor", (issue) => stands(issue) && !isBlocking(issue.members[0])),
    ...section("Fixed", bullets(issues.filter((issue) => issue.state === "fixed").map(shortLine))),
    ...listed("Refuted", (issue) => issue.state === "refuted"),
    ...dismissedBlocks(state),
    ...leftOutBlocks(input.leftOut),
    ...(state.foreign ? [] : [line(`The files are in ${input.folder}/`)]),
  ]
}

/** Code writes a review's conclusion, since no model gives one. */
function verdictText(state: RunState<Review>): string {
  const standing = checkedIssues(state).filter(stands)
  const titles = standing.map(
    ({ number, members: [{ severity, title, file }] }) => `${number}. ${severity}: ${title} (${file})`,
  )
  return [verdictLine(state), ...titles].join("\n")
}

export const reviewView: RunView<Review> = {
  kind: () => "code review",
  lead: reviewLead,
  blocks: findingsBlocks,
  verdict: verdictText,
  saw: ({ changes, later }) => [plural((later?.delta ?? changes).length, "changed file")],
  json: (state) => ({
    folder: state.input.folder,
    complete: !isIncomplete(state),
    covers: state.input.covers ?? null,
    differs: state.input.differs ?? [],
    after: state.input.later?.after ?? null,
    dismissed: checkedIssues(state).filter((issue) => issue.state === "dismissed").length,
    findings: checkedIssues(state),
    left_out: state.input.leftOut,
  }),
  describeReading: (reading) =>
    reading.kind === "check" ? reading.result : plural(reading.findings.length, "finding"),
  describeDecision: (decision) =>
    decision.kind === "issues"
      ? `Merged ${plural(decision.issues.flat().length, "finding")} into ${decision.issues.length}`
      : decision.kind === "dismissal"
        ? `The user dismissed finding ${decision.id}`
        : null,
}
