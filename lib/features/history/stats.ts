import { duration, plural } from "../../base/text.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { factsOfAll, type ModelFacts, type Rate } from "../../commands/run-index.ts"
import { openRuns } from "../../engine/index.ts"
import { line, section, table } from "../../render/blocks.ts"
import { costJson } from "../../render/json.ts"
import { toChat } from "../../render/markdown.ts"
import { cost, rateText, totalCost } from "../../render/totals.ts"

interface ModelTotals {
  model: string
  spent: Pick<ModelFacts, "cost" | "priced">
  runs: number
  answers: number
  medianMs: number | null
  rate(name: string): Rate
}

function sumFacts(model: string, runs: readonly ModelFacts[]): ModelTotals {
  const times = Float64Array.from(runs.flatMap(({ ms }) => ms)).sort()
  const medianMs = times[times.length >> 1] ?? null
  const rate = (name: string): Rate =>
    runs.reduce<Rate>(([some, of], { rates }) => [some + (rates[name]?.[0] ?? 0), of + (rates[name]?.[1] ?? 0)], [0, 0])
  return { model, spent: totalCost(runs), runs: runs.length, answers: times.length, medianMs, rate }
}

function reliabilityRow({ model, spent, runs, answers, medianMs, rate }: ModelTotals): string[] {
  const median = medianMs === null ? "no data" : `${duration(medianMs)} (${plural(answers, "answer")})`
  return [model, `${cost(spent)} (${plural(runs, "run")})`, median, rateText(rate("failed"))]
}

export async function stats(_: unknown, context: Context): Promise<Reply> {
  using runs = await openRuns(context)
  const facts = factsOfAll(runs)
  const ofEachRun = facts.flatMap((run) => run.models)
  const byModel = Map.groupBy(ofEachRun, ({ model }) => model)
  const models = [...byModel].map(([model, own]) => sumFacts(model, own)).sort((a, b) => b.runs - a.runs)
  const rates = runs.protocols.flatMap((protocol) => Object.entries(protocol.stats?.rates ?? {}))
  const summaries = runs.protocols.flatMap(
    ({ name, stats }) =>
      stats?.summary?.(facts.filter(({ protocol }) => protocol === name).map(({ kept }) => kept)) ?? [],
  )

  const conduct = models.map(({ model, rate }) => [model, ...rates.map(([name]) => rateText(rate(name)))])
  const blocks = [
    line(`${plural(facts.length, "run")} in the log. Each figure has its sample beside it; small samples say little.`),
    ...section(
      "Cost and reliability",
      table(["Model", "Cost", "Median time to answer", "Failed attempts"], models.map(reliabilityRow)),
    ),
    ...section("Conduct", table(["Model", ...rates.map(([, title]) => title)], conduct)),
    ...summaries.flatMap((summary) => summary.blocks),
  ]
  const rateNames = ["failed", ...rates.map(([name]) => name)]
  const json = (): object => ({
    runs: facts.length,
    models: models.map(({ model, spent, runs, answers, medianMs, rate }) => ({
      model,
      runs,
      ...costJson(spent),
      answers,
      median_ms: medianMs,
      ...Object.fromEntries(rateNames.map((name) => [name, { times: rate(name)[0], of: rate(name)[1] }])),
    })),
    ...Object.assign({}, ...summaries.map((summary) => summary.json)),
  })
  return { text: toChat(blocks), json }
}
