import { oneLine } from "../../base/text.ts"
import type { RunState } from "../../log/fold.ts"
import type { Block } from "../../render/blocks.ts"
import { code, heading, line, linkTo, prose, section, table } from "../../render/blocks.ts"
import type { TrialResult } from "./results.ts"
import type { Case, Eval } from "./schema.ts"

/* The cases: as a table, and each with its fix and the findings. */

const STATES: Record<TrialResult["state"], string> = {
  found: "found",
  missed: "missed",
  review_failed: "failed",
  judge_failed: "not judged",
  open: "open",
}

export function commitText({ id, subject }: Case["guilty"]): string {
  return `${id.slice(0, 8)} ${oneLine(subject, 70)}`
}

const anchorOf = (index: number, seat?: string): string => `case-${index + 1}${seat ? `-${seat}` : ""}`

export function casesTable({ input }: RunState<Eval>, results: readonly TrialResult[][]): Block {
  return table(
    ["Case", "Fix", ...input.seats.map(({ name }) => name)],
    input.cases.map(({ fix }, index) => [
      index + 1,
      linkTo(anchorOf(index), commitText(fix)),
      ...(results[index] ?? []).map(({ seat, state }) => linkTo(anchorOf(index, seat), STATES[state])),
    ]),
  )
}

function trialBlocks({ seat, state, review, match, remark, earlier }: TrialResult, index: number): Block[] {
  const findings = (review?.findings ?? []).flatMap(({ severity, title, file, line: at, why }, nth) => [
    line(`Finding ${nth + 1}${nth + 1 === match ? ", the bug" : ""} (${severity}, ${file}:${at ?? "?"}): ${title}`),
    ...(why ? [prose(why)] : []),
  ])
  const said = state.endsWith("failed") ? [line(remark)] : [line("The judge:"), prose(remark)]
  return [
    heading(4, `${seat}: ${STATES[state]}`, anchorOf(index, seat)),
    ...(earlier ? [line(`Reviewed in run ${earlier.run}.`)] : []),
    ...(review && findings.length === 0 ? [line("It had no finding.")] : findings),
    ...(remark ? said : []),
  ]
}

export function caseDetails({ input }: RunState<Eval>, results: readonly TrialResult[][]): Block[] {
  const cases = input.cases.flatMap(({ fix, guilty }, index) => [
    heading(3, `Case ${index + 1}: ${oneLine(fix.subject, 120)}`, anchorOf(index)),
    line(`The bug came in with ${commitText(guilty)}. This is its fix, \`${fix.id}\`:`),
    code("diff", fix.patch),
    ...(results[index] ?? []).flatMap((trial) => trialBlocks(trial, index)),
  ])
  return section("Fixes and findings", ...cases)
}
