import { firstFew, oneLine, plural, words } from "../../../base/text.ts"
import type { RunState } from "../../../log/fold.ts"
import { type Block, bullets, code, folded, line, prose, section } from "../../../render/blocks.ts"
import { seatAndModel } from "../../../render/totals.ts"
import type { RunView } from "../../../render/view.ts"
import { plainlyNameOneFault } from "../findings/duplicates.ts"
import type { ShownClaim, ShownIssue } from "../findings/result.ts"
import { describePlace, distinctClaims, isIncomplete, shownIssues } from "../findings/result.ts"
import { isSerious, isStanding } from "../findings/verdict.ts"
import { findPlanReport, planBlocks } from "../plan-check.ts"
import type { Review, ReviewInput } from "../schema.ts"
import { reviewLead, verdictLine } from "./lead.ts"
import { proofBlocks } from "./proof.ts"

const LEFT_OUT_SHOWN = 4

const STATUS = { new: "new", open: "still open", fixed: "fixed" }

/** A claim that was refuted needs no fix. */
function claimBlocks({ why, fix, state }: ShownClaim): Block[] {
  const text = [why, fix && state !== "refuted" && `Fix:${/^\s*(?:```|~~~|[-*] |\d+\. )/.test(fix) ? "\n" : " "}${fix}`]
  return [prose(text.filter(Boolean).join("\n\n"))]
}

/** Any claim may be another fault, and `dismiss` covers them all, so each stays in view: a plain rewording by its title. */
function otherClaims(members: ShownIssue["members"]): Block[] {
  const [lead, ...others] = members
  const isRewording = (claim: ShownClaim): boolean => plainlyNameOneFault(lead, claim)
  const isShownAlready = (claim: ShownClaim): boolean => isRewording(claim) && !distinctClaims(members).includes(claim)
  const summary = (claim: ShownClaim): string =>
    `Also, by ${claim.seat} at ${describePlace(claim)} (${claim.severity}, ${claim.state}): ${oneLine(claim.title, 200)}`
  const summaries = others
    .filter((claim) => !isShownAlready(claim))
    .map((claim) => (isRewording(claim) ? summary(claim) : `${summary(claim)} — ${oneLine(claim.why, 300)}`))
  const inFull = others.flatMap((claim) => [line(summary(claim)), ...claimBlocks(claim)])
  return [
    ...[...new Set(summaries)].map(line),
    ...(others.length ? [folded(`${plural(others.length, "other claim")} in full`, inFull)] : []),
  ]
}

export function issueBlocks(run: RunState<Review>, { number, id, status, members }: ShownIssue): Block[] {
  const [lead] = members
  const { checker, evidence } = lead
  const raisers = [...new Set(members.map(({ seat }) => seat))].join(", ")
  const facts = [
    `${describePlace(lead)}, raised by ${raisers}`,
    ...(run.input.later || status === "open" ? [STATUS[status]] : []),
    `id ${id}`,
  ]
  const isSetAside = lead.state === "refuted"
  const title = `${number}. ${isSetAside ? `Refuted (claimed as ${lead.severity})` : lead.severity}: ${lead.title}`
  const next = isSetAside || run.foreign ? "" : `\`moot apply ${number}\` applies it.`
  const claim = [...(lead.quote ? [code("", lead.quote)] : []), ...claimBlocks(lead), ...proofBlocks(lead, next)]
  const check =
    checker && evidence
      ? [line(`${isSetAside ? "Refuted" : "Checked"} by ${seatAndModel(run, checker)}:`), prose(evidence)]
      : []
  return [
    { kind: "heading", level: 3, text: oneLine(title, 240), anchor: `finding-${number}`, isSetAside },
    line(facts.join(" · ")),
    ...claim,
    ...check,
    ...otherClaims(members),
  ]
}

function shortLine({ number, members: [lead] }: ShownIssue): string {
  const cause = lead.state === "fixed" && lead.proof?.result === "passes" ? ". Its proof passes now." : ""
  return `Finding ${number}: ${oneLine(lead.title, 200)} (${describePlace(lead)})${cause}`
}

/** The team's earlier dismissals are only counted. Those that come with the change are named, for its readers to weigh. */
function dismissedBlocks({ input }: RunState<Review>): Block[] {
  const own = input.dismissals.filter(({ isOwn }) => isOwn)
  return section(
    "Dismissed by this change",
    bullets([...new Set(own.map(({ title, file, reason }) => `${oneLine(title, 200)} (${file}): ${reason}`))]),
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
  const issues = shownIssues(state)
  const proved = issues.filter((issue) => issue.proved && isStanding(issue.state))
  const others = issues.filter((issue) => !proved.includes(issue))
  const listed = (title: string, keep: (issue: ShownIssue) => boolean): Block[] =>
    section(title, ...others.filter(keep).flatMap((issue) => issueBlocks(state, issue)))
  return [
    ...section("Proved", ...proved.flatMap((issue) => issueBlocks(state, issue))),
    ...listed("Corroborated", (issue) => issue.state === "corroborated" && isSerious(issue.members[0])),
    ...listed("Confirmed", (issue) => issue.state === "confirmed" && isSerious(issue.members[0])),
    ...listed("Unchecked", (issue) => issue.state === "unchecked" && isSerious(issue.members[0])),
    ...listed("Minor", (issue) => isStanding(issue.state) && !isSerious(issue.members[0])),
    ...section("Fixed", bullets(issues.filter((issue) => issue.state === "fixed").map(shortLine))),
    ...section(
      "Not raised when the whole change was read",
      bullets(issues.filter((issue) => issue.state === "outside").map(shortLine)),
    ),
    ...listed("Refuted", (issue) => issue.state === "refuted"),
    ...planBlocks(state),
    ...dismissedBlocks(state),
    ...leftOutBlocks(input.leftOut),
    ...(state.foreign || !input.folder ? [] : [line(`The files are in ${input.folder}/`)]),
  ]
}

/** Code writes a review's conclusion, since no model gives one. */
function verdictText(state: RunState<Review>): string {
  const standing = shownIssues(state).filter(({ state }) => isStanding(state))
  const titles = standing.map(
    ({ number, members: [{ severity, title, file }] }) => `${number}. ${severity}: ${title} (${file})`,
  )
  return [verdictLine(state), ...titles].join("\n")
}

function describeChange({ input }: RunState<Review>): string {
  const names = new Set(input.changes.map(({ path }) => path.slice(path.lastIndexOf("/") + 1)))
  return input.subject || firstFew([...names], LEFT_OUT_SHOWN)
}

export const reviewView: RunView<Review> = {
  kind: () => "code review",
  subject: describeChange,
  lead: reviewLead,
  blocks: findingsBlocks,
  verdict: verdictText,
  saw: ({ changes, later }) => [plural((later?.delta ?? changes).length, "changed file")],
  json: (state) => ({
    folder: state.input.folder || null,
    complete: !isIncomplete(state),
    covers: state.input.covers,
    remarks: state.input.remarks,
    differs: state.input.differs,
    fail_on: state.input.failOn,
    after: state.input.later?.reviews.at(-1) ?? null,
    dismissed: shownIssues(state).filter((issue) => issue.state === "dismissed").length,
    findings: shownIssues(state),
    left_out: state.input.leftOut,
    against_plan: findPlanReport(state),
  }),
  describeReading: (reading) =>
    reading.kind === "check" ? reading.result : plural(reading.findings.length, "finding"),
  describeDecision(decision) {
    if (decision.kind === "dismissal") return `The user dismissed finding ${decision.id}`
    if (decision.kind === "proof") return `Ran a proof: ${words(decision.result)}`
    if (decision.kind !== "grouped") return null
    const claims = decision.issues.flatMap((issue) => issue.claims)
    return `Grouped ${plural(claims.length, "claim")} into ${plural(decision.issues.length, "finding")}`
  },
}
