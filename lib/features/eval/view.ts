import { LIMITS } from "../../base/limits.ts"
import { duration, oneLine, percent, plural } from "../../base/text.ts"
import type { RunState } from "../../log/fold.ts"
import {
  type Block,
  bullets,
  type Cell,
  code,
  folded,
  heading,
  line,
  linkTo,
  prose,
  section,
  table,
} from "../../render/blocks.ts"
import { cost } from "../../render/totals.ts"
import type { RunView } from "../../render/view.ts"
import { evalJson } from "./json.ts"
import { type Recommendation, recommend } from "./recommend.ts"
import { findBatch, readResults, type TrialResult } from "./results.ts"
import { type Case, type Eval, trialKeys } from "./schema.ts"
import type { Panel, Scores } from "./scores.ts"
import { countTrials, findAlike, isReliable, LEAST_SCORED, listModels, scoreRun, shareFound } from "./scores.ts"
import { findsMore, interval, MARGIN } from "./statistics.ts"

const PANELS_SHOWN = 12

const LIMITS_OF_EVAL =
  "Other blocking findings may be real bugs too. A model may have seen a public repository's fixes in its training. " +
  "Cases are found by git blame, so check a few of them."

const APPLY = "The same command with `--apply` makes this the panel for code review. It reuses the reviews of this run."

const namePanel = ({ seats }: Panel): string => seats.map(({ name }) => name).join(" + ")

function share(times: number, of: number): string {
  return of ? `${times} of ${of} (${interval(times, of).map(percent).join(" to ")})` : "none scored"
}

const describeRecord = (panel: Panel): string =>
  `found ${panel.found} of ${plural(panel.scored, "bug")}, at ${panel.priced ? cost(panel) : "an unknown cost"} a review`

const MARGIN_TEXT = `${percent(MARGIN)} of the bugs`

export function describeRecommendation(advice: Recommendation, { all, models }: Scores): string[] {
  const together = `Together, the ${models.length} models ${describeRecord(all)}.`
  switch (advice.kind) {
    case "smaller": {
      const { panel, missed } = advice
      return [
        `Seat ${listModels(panel).join(" and ")}${panel.seats.length === 1 ? " alone" : ""}. It ${describeRecord(panel)}.`,
        `${together} ${namePanel(panel)} missed ${missed || "none"} of those, which shows with 95% confidence that it loses under ${MARGIN_TEXT}.`,
      ]
    }
    case "all":
      return [
        `Seat ${listModels(all).join(" and ")}. They ${describeRecord(all)}.`,
        `This sample shows that each smaller panel that was scored loses over ${MARGIN_TEXT}.`,
      ]
    case "unsure": {
      const { closest, casesNeeded } = advice
      const more = casesNeeded
        ? `about ${casesNeeded} cases would tell. The same command with \`--cases ${casesNeeded}\` pays only for the new ones`
        : `it would take more than ${LIMITS.evalCases} cases to tell, which is the most that an eval takes`
      return [
        `Keep your panel. This sample cannot tell whether a smaller one loses under ${MARGIN_TEXT}.`,
        `${together} The closest smaller panel, ${namePanel(closest.panel)}, missed ${closest.missed || "none"} of those. At that rate ${more}.`,
      ]
    }
    case "unscored": {
      const names = models.filter((model) => !isReliable(model)).map(namePanel)
      return [
        `Nothing is recommended, since ${names.join(", ") || "the whole panel"} could be scored on fewer than ${percent(LEAST_SCORED)} of the cases.`,
        "The same command asks again for only what failed, and `--models` can leave a model out.",
      ]
    }
    case "none_found":
      return ["Nothing is recommended, since no bug was found in the cases on which every model was scored."]
    case "one_model":
      return [
        `Nothing is recommended, since there is no other model to compare. ${namePanel(all)} ${describeRecord(all)}.`,
      ]
    case "unfinished":
      return []
  }
}

function remarks(scores: Scores): string[] {
  const { models } = scores
  const alike = models.flatMap((model, index) => {
    const later = findAlike(model, scores).filter((other) => models.indexOf(other) > index)
    return later.length
      ? [`This sample cannot tell ${namePanel(model)} from ${later.map(namePanel).join(" or ")}.`]
      : []
  })
  const unscored = models.flatMap((model) => {
    const name = namePanel(model)
    const [failed, unjudged] = [countTrials(model, "review_failed", scores), countTrials(model, "judge_failed", scores)]
    return [
      ...(failed ? [`${name} failed in ${plural(failed, "review")}. A failure is not counted as a miss.`] : []),
      ...(unjudged ? [`The judge failed to rule on ${plural(unjudged, "review")} of ${name}.`] : []),
    ]
  })
  const unpriced = models.filter(({ priced, scored }) => scored && !priced).map(namePanel)
  return [
    ...alike,
    ...unscored,
    ...(unpriced.length ? [`The price of ${unpriced.join(", ")} is unknown, so priced panels are preferred.`] : []),
  ]
}

function panelsTable(panels: readonly Panel[], recommended: Panel | null): Block {
  const isOfSeveral = panels.some(({ seats }) => seats.length > 1)
  const byTwo = <Cell>(cell: Cell): Cell[] => (isOfSeveral ? [cell] : [])
  return table(
    [isOfSeveral ? "Panel" : "Model", "Bugs found", ...byTwo("Found by two"), "Other blocking", "Cost", "Time"],
    panels.map((panel) => [
      namePanel(panel) + (panel === recommended ? " (recommended)" : ""),
      share(panel.found, panel.scored),
      ...byTwo(share(panel.foundByTwo, panel.scored)),
      ...(panel.scored ? [panel.otherBlocking.toFixed(1), cost(panel), duration(panel.ms)] : ["", "", ""]),
    ]),
  )
}

function plot({ panels, best }: Scores, recommended: Panel | null): Block {
  const points = panels
    .filter(({ priced }) => priced)
    .map((panel) => ({
      x: panel.cost,
      y: shareFound(panel),
      range: interval(panel.found, panel.scored),
      label: namePanel(panel),
      title: `${namePanel(panel)} ${describeRecord(panel)}`,
      isLabelled: panel.seats.length === 1 || panel === best || panel === recommended,
      isChosen: panel === recommended,
    }))
  return { kind: "plot", text: "Bugs found against dollars a review", points }
}

const STATES: Record<TrialResult["state"], string> = {
  found: "found",
  missed: "missed",
  review_failed: "failed",
  judge_failed: "not judged",
  open: "open",
}

const TONES: Partial<Record<TrialResult["state"], Cell["tone"]>> = { found: "good", missed: "bad" }

export function commitText({ id, subject }: Case["guilty"]): string {
  return `${id.slice(0, 8)} ${oneLine(subject, 70)}`
}

const nameAnchor = (index: number, seat?: string): string => `case-${index + 1}${seat ? `-${seat}` : ""}`

function casesTable({ input }: RunState<Eval>, results: readonly TrialResult[][]): Block {
  return table(
    ["Case", "Fix", ...input.seats.map(({ name }) => name)],
    input.cases.map(({ fix }, index) => [
      index + 1,
      linkTo(nameAnchor(index), commitText(fix)),
      ...(results[index] ?? []).map(({ seat, state }) => ({
        ...linkTo(nameAnchor(index, seat), STATES[state]),
        tone: TONES[state],
      })),
    ]),
  )
}

function trialBlocks(trial: TrialResult, index: number, fix: Case["fix"]): Block[] {
  const { seat, state, review, match, remark, earlier } = trial
  const findings = (review?.findings ?? []).flatMap(({ severity, title, file, line: at, why }, nth) => [
    line(`Finding ${nth + 1}${nth + 1 === match ? ", the bug" : ""} (${severity}, ${file}:${at ?? "?"}): ${title}`),
    ...(why ? [prose(why)] : []),
  ])
  const said = state.endsWith("failed") ? [line(remark)] : [line("The judge:"), prose(remark)]
  return [
    // A link lands here, with the case's own heading off the screen.
    heading(
      4,
      `${seat}: ${STATES[state]}, in case ${index + 1} (${oneLine(fix.subject, 70)})`,
      nameAnchor(index, seat),
    ),
    ...(earlier ? [line(`Reviewed in run ${earlier.run}.`)] : []),
    ...(review && findings.length === 0 ? [line("It had no finding.")] : findings),
    ...(remark ? said : []),
  ]
}

function caseDetails({ input }: RunState<Eval>, results: readonly TrialResult[][]): Block[] {
  const cases = input.cases.flatMap(({ fix, guilty }, index) => [
    heading(3, `Case ${index + 1}: ${oneLine(fix.subject, 120)}`, nameAnchor(index)),
    line(`The bug came in with ${commitText(guilty)}. This is its fix, \`${fix.id}\`:`),
    code("diff", fix.patch),
    ...(results[index] ?? []).flatMap((trial) => trialBlocks(trial, index, fix)),
  ])
  return section("Fixes and findings", ...cases)
}

function provingBlocks(scores: Scores): Block[] {
  const compared = scores.proving.map(({ model, twin }) => {
    const name = namePanel(model)
    if (findsMore(twin.finds, model.finds)) return `${name} finds more bugs when it runs code.`
    if (findsMore(model.finds, twin.finds)) return `${name} finds fewer bugs when it runs code.`
    return `This sample cannot tell whether running code helps ${name}.`
  })
  const rows = scores.proving.flatMap(({ model, twin }) => [model, twin])
  return section("With and without --prove", panelsTable(rows, null), bullets(compared))
}

function evalBlocks(run: RunState<Eval>): Block[] {
  const scores = scoreRun(run)
  const { several } = scores
  const advice = recommend(scores)
  const shown = several.filter((panel, index) => index < PANELS_SHOWN || panel === advice.panel)
  const next = advice.panel ? [APPLY] : []
  const reused = scores.results.flat().filter(({ earlier }) => earlier).length
  return [
    ...section("Recommendation", ...[...describeRecommendation(advice, scores), ...next].map(line)),
    ...section(
      run.ending ? "Models" : "Models so far",
      panelsTable(scores.models, advice.panel),
      line("Ranges are 95% intervals. Other blocking findings, cost and time are for one review."),
      bullets(remarks(scores)),
      plot(scores, advice.panel),
    ),
    ...provingBlocks(scores),
    ...section(
      "Panels",
      panelsTable(shown, advice.panel),
      ...(shown.length < several.length
        ? [folded(`All ${several.length} panels`, [panelsTable(several, advice.panel)])]
        : []),
    ),
    ...section(
      "Cases",
      casesTable(run, scores.results),
      ...(reused ? [line(`${plural(reused, "review")} came from earlier runs, at no new cost.`)] : []),
      line(LIMITS_OF_EVAL),
    ),
  ]
}

export const evalView: RunView<Eval> = {
  kind: () => "eval",
  blocks: evalBlocks,
  verdict(run) {
    const scores = scoreRun(run)
    return describeRecommendation(recommend(scores), scores).join(" ")
  },
  json: evalJson,
  details: (run) => caseDetails(run, readResults(run)),
  saw: ({ cases }) => [`${plural(cases.length, "commit")}, each with nothing that came later`],
  describeTurn(turn, run) {
    const { seat, phase } = turn
    const batch = findBatch(run, turn)
    for (const [index, { trials }] of run.input.cases.entries()) {
      const trial = trials.find((each) => Object.values(trialKeys(index, each.seat)).includes(batch))
      if (trial) return `Case ${index + 1}, ${phase}${trial.seat === seat ? "" : ` for ${trial.seat}`}: ${seat}`
    }
    return `${phase}: ${seat}`
  },
  describeReading: (reading) =>
    reading.kind === "findings" ? plural(reading.findings.length, "finding") : `match: ${reading.finding ?? "none"}`,
}
