import * as v from "valibot"
import { allFacts, refresh } from "../log/digests.ts"
import { Log } from "../log/log.ts"
import { bullets, line, section, table } from "../views/blocks.ts"
import { digestOf, Facts, type ModelFacts, noFacts, RATES, type Rate } from "../views/digest.ts"
import { costJson } from "../views/json.ts"
import { toChat } from "../views/markdown.ts"
import { cost, duration, percent, plural } from "../views/text.ts"
import { action } from "./action.ts"
import { NoArguments } from "./calls.ts"

type Spent = Pick<ModelFacts, "cost" | "priced">

function spent(parts: readonly Spent[]): Spent {
  return { cost: parts.reduce((sum, part) => sum + part.cost, 0), priced: parts.every(({ priced }) => priced) }
}

function summed(
  model: string,
  runs: readonly ModelFacts[],
): Omit<ModelFacts, "ms"> & { runs: number; answers: number; medianMs: number | null } {
  const { ms: _, ...total } = { ...noFacts(model), ...spent(runs) }
  for (const name of RATES)
    total[name] = runs.reduce<Rate>(([times, of], run) => [times + run[name][0], of + run[name][1]], [0, 0])
  const times = Float64Array.from(runs.flatMap(({ ms }) => ms)).sort()
  return { ...total, runs: runs.length, answers: times.length, medianMs: times[times.length >> 1] ?? null }
}

const rate = ([times, of]: Rate): string => (of ? `${percent(times / of)} (${times} of ${of})` : "no data")

export const stats = action(NoArguments, (_, context) => {
  using log = new Log(context.project.root)
  refresh(log, digestOf)
  const runs = v.parse(v.array(Facts), allFacts(log))
  const models = [
    ...Map.groupBy(
      runs.flatMap((run) => run.models),
      ({ model }) => model,
    ),
  ]
    .map(([model, own]) => summed(model, own))
    .sort((a, b) => b.runs - a.runs)
  const later = runs.flatMap((run) => run.laterRounds ?? [])
  const changed: Rate = [later.filter((run) => run.changed).length, later.length]

  const blocks = [
    line(`${plural(runs.length, "run")} in the log. Each figure has its sample beside it; small samples say little.`),
    ...section(
      "Cost and reliability",
      table(
        ["Model", "Cost", "Median time to answer", "Failed attempts"],
        models.map((each) => [
          each.model,
          `${cost(each)} (${plural(each.runs, "run")})`,
          each.medianMs === null ? "no data" : `${duration(each.medianMs)} (${plural(each.answers, "answer")})`,
          rate(each.failed),
        ]),
      ),
    ),
    ...section(
      "Conduct",
      table(
        [
          "Model",
          "Changed its vote",
          "Stood alone at the end",
          "Blind reviews won",
          "Confirmed findings that no other model raised",
        ],
        models.map((each) => [each.model, rate(each.changed), rate(each.alone), rate(each.won), rate(each.unique)]),
      ),
    ),
    ...section(
      "Rounds after the opening",
      bullets(
        later.length
          ? [
              `They changed the leading choice in ${rate(changed)} discussions.`,
              `They cost ${cost(spent(later))} (${plural(later.length, "discussion")}).`,
            ]
          : [],
      ),
    ),
  ]
  const json = (): object => ({
    runs: runs.length,
    models: models.map((each) => ({
      model: each.model,
      runs: each.runs,
      ...costJson(each),
      answers: each.answers,
      median_ms: each.medianMs,
      ...Object.fromEntries(RATES.map((name) => [name, { times: each[name][0], of: each[name][1] }])),
    })),
    later_rounds: { changed: { times: changed[0], of: changed[1] }, ...costJson(spent(later)) },
  })
  return { text: toChat(blocks), json }
})
