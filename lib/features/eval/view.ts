import { duration, percent, plural } from "../../base/text.ts"
import type { RunState } from "../../log/fold.ts"
import type { Block } from "../../render/blocks.ts"
import { bullets, line, section, table } from "../../render/blocks.ts"
import { cost } from "../../render/totals.ts"
import type { RunView } from "../../render/view.ts"
import { caseDetails, casesTable } from "./cases-view.ts"
import { evalJson } from "./json.ts"
import type { Panel } from "./panels.ts"
import type { Eval } from "./schema.ts"
import { trialId } from "./schema.ts"
import type { Scores } from "./scores.ts"
import { alikeTo, isReliable, LEAST_SCORED, modelsIn, scoresOf, shareFound } from "./scores.ts"
import { interval } from "./statistics.ts"

const PANELS_SHOWN = 12

const LIMITS_OF_EVAL =
  "Other blocking findings may be real bugs too. A model may have seen a public repository's fixes in its training. " +
  "Cases are found by git blame, so check a few of them."

const APPLY = "The same command with `--apply` makes this the panel for code review. It reuses the reviews of this run."

const nameOf = ({ seats }: Panel): string => seats.map(({ name }) => name).join(" + ")

function share(times: number, of: number): string {
  return of ? `${times} of ${of} (${interval(times, of).map(percent).join(" to ")})` : "none scored"
}

const record = (panel: Panel): string =>
  `found ${panel.found} of ${plural(panel.scored, "bug")}, at ${panel.priced ? cost(panel) : "an unknown cost"} a review`

function recommendation({ choice, panels }: Scores): string[] {
  if (!choice) {
    const cause = panels.some(isReliable)
      ? "No model found any of these bugs"
      : `No model was scored on ${percent(LEAST_SCORED)} of the cases`
    return [`${cause}, so nothing is recommended.`]
  }
  const { best, recommended } = choice
  const seat = `Seat ${modelsIn(recommended).join(" and ")}${recommended.seats.length === 1 ? " alone" : ""}. It ${record(recommended)}.`
  if (shareFound(best) === shareFound(recommended)) return [`${seat} No other panel found more.`]
  return [
    seat,
    `The best panel, ${nameOf(best)}, ${record(best)}. This sample cannot tell the two apart, so the cheaper one is recommended. More cases may show a difference.`,
  ]
}

function remarks(scores: Scores): string[] {
  const { models, results } = scores
  const alike = models.flatMap((model, index) => {
    const later = alikeTo(model, scores).filter((other) => models.indexOf(other) > index)
    return later.length ? [`This sample cannot tell ${nameOf(model)} from ${later.map(nameOf).join(" or ")}.`] : []
  })
  const unscored = models.flatMap((model) => {
    const own = results.flat().filter(({ seat }) => seat === nameOf(model))
    const count = (state: string): number => own.filter((trial) => trial.state === state).length
    const [failed, unjudged] = [count("review_failed"), count("judge_failed")]
    return [
      ...(failed
        ? [`${nameOf(model)} failed in ${plural(failed, "review")}. A failure is not counted as a miss.`]
        : []),
      ...(unjudged ? [`The judge failed to rule on ${plural(unjudged, "review")} of ${nameOf(model)}.`] : []),
      ...((failed || unjudged) && !isReliable(model) ? [`Too few are left to recommend ${nameOf(model)}.`] : []),
    ]
  })
  const unpriced = models.filter(({ priced, scored }) => scored && !priced).map(nameOf)
  return [
    ...alike,
    ...unscored,
    ...(unpriced.length ? [`The price of ${unpriced.join(", ")} is unknown, so priced panels are preferred.`] : []),
  ]
}

function panelsTable(panels: readonly Panel[], { choice }: Scores): Block {
  const isOfSeveral = panels.some(({ seats }) => seats.length > 1)
  const byTwo = <Cell>(cell: Cell): Cell[] => (isOfSeveral ? [cell] : [])
  return table(
    [isOfSeveral ? "Panel" : "Model", "Bugs found", ...byTwo("Found by two"), "Other blocking", "Cost", "Time"],
    panels.map((panel) => [
      nameOf(panel) + (panel === choice?.recommended ? " (recommended)" : ""),
      share(panel.found, panel.scored),
      ...byTwo(share(panel.foundByTwo, panel.scored)),
      ...(panel.scored ? [panel.otherBlocking.toFixed(1), cost(panel), duration(panel.ms)] : ["", "", ""]),
    ]),
  )
}

function plot({ panels, choice }: Scores): Block {
  const points = panels
    .filter(({ priced }) => priced)
    .map((panel) => ({
      x: panel.cost,
      y: shareFound(panel),
      range: interval(panel.found, panel.scored),
      label: nameOf(panel),
      title: `${nameOf(panel)} ${record(panel)}`,
      isLabelled: panel.seats.length === 1 || panel === choice?.best || panel === choice?.recommended,
      isChosen: panel === choice?.recommended,
    }))
  return { kind: "plot", text: "Bugs found against dollars a review", points }
}

const severalIn = ({ panels }: Scores): Panel[] => panels.filter(({ seats }) => seats.length > 1)

function evalBlocks(run: RunState<Eval>): Block[] {
  const scores = scoresOf(run)
  const several = severalIn(scores)
  const shown = several.filter((panel, index) => index < PANELS_SHOWN || panel === scores.choice?.recommended)
  const next = scores.choice ? [APPLY] : []
  const reused = scores.results.flat().filter(({ earlier }) => earlier).length
  return [
    ...(run.ending ? section("Recommendation", ...[...recommendation(scores), ...next].map(line)) : []),
    ...section(
      run.ending ? "Models" : "Models so far",
      panelsTable(scores.models, scores),
      line("Ranges are 95% intervals. Other blocking findings, cost and time are for one review."),
      bullets(remarks(scores)),
      plot(scores),
    ),
    ...section(
      "Panels",
      panelsTable(shown, scores),
      ...(shown.length < several.length ? [line(`An export lists all ${several.length} panels.`)] : []),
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
  verdict: (run) => recommendation(scoresOf(run)).join(" "),
  json: evalJson,
  details(run) {
    const scores = scoresOf(run)
    const several = severalIn(scores)
    return [
      ...(several.length > PANELS_SHOWN ? section("All panels", panelsTable(several, scores)) : []),
      ...caseDetails(run, scores.results),
    ]
  },
  saw: ({ cases }) => [`${plural(cases.length, "commit")}, each with nothing that came later`],
  describeTurn({ batch, repairs = "", seat, phase }, { input, turns }) {
    const asked = turns.get(repairs)?.batch ?? batch
    for (const [index, { trials }] of input.cases.entries()) {
      const trial = trials.find(({ seat }) =>
        ["review", "match"].some((kind) => asked === `${kind}/${trialId(index + 1, seat)}`),
      )
      if (trial) return `Case ${index + 1}, ${phase}${trial.seat === seat ? "" : ` for ${trial.seat}`}: ${seat}`
    }
    return `${phase}: ${seat}`
  },
  describeReading: (reading) =>
    reading.kind === "findings" ? plural(reading.findings.length, "finding") : `match: ${reading.finding ?? "none"}`,
}
