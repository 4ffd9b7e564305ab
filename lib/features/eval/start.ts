import { messageOf, Refusal } from "../../base/refusal.ts"
import { plural } from "../../base/text.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { EXIT } from "../../commands/command.ts"
import { priceJson, priceLines } from "../../commands/dry-run.ts"
import { launch } from "../../commands/launch.ts"
import { edited } from "../../config/edit.ts"
import { projectSettingsFile } from "../../config/layers.ts"
import type { ModelEntry } from "../../config/schema.ts"
import type { PriceRange, RunEnvironment, StartedRun } from "../../engine/index.ts"
import { forecastOf, openEnvironment, priceRange, startRun, validateInput } from "../../engine/index.ts"
import type { RunState } from "../../log/fold.ts"
import type { Seat } from "../../log/input.ts"
import { bullets, line, section, table } from "../../render/blocks.ts"
import { toChat } from "../../render/markdown.ts"
import { modelName } from "../../render/totals.ts"
import { replaceFiles } from "../../workspace/write.ts"
import type { EvalCall } from "./index.ts"
import { caseJson } from "./json.ts"
import { evalInput, listConfiguredModels } from "./prepare.ts"
import { evalProtocol } from "./protocol.ts"
import { recommend } from "./recommend.ts"
import type { Eval, EvalInput } from "./schema.ts"
import { listModels, scoreRun } from "./scores.ts"
import { commitText } from "./view.ts"

/** The model with the variant that was scored, and the fallbacks that the user has given it. */
function seatToEntry({ models: [{ id, variant }] }: Seat, { settings }: RunEnvironment): ModelEntry {
  const { fallback } = listConfiguredModels(settings).find(({ model }) => model === id) ?? {}
  const isPlain = variant === null && settings.default_variant === null
  return isPlain && !fallback ? id : { model: id, ...(!isPlain && { variant }), ...(fallback && { fallback }) }
}

/** Writes the recommended panel to `review.models`, and says what came of that. */
function applyRecommendation(run: RunState<Eval>, environment: RunEnvironment): string {
  const { panel } = recommend(scoreRun(run))
  if (!panel)
    return `review.models was left as it is, since ${run.ending ? "nothing is recommended" : "the run has not finished"}.`
  const file = projectSettingsFile(environment.context.project)
  const entries = panel.seats.map((seat) => seatToEntry(seat, environment))
  try {
    replaceFiles([[file, edited(file, [[["review", "models"], entries]])]])
    return `review.models is now ${listModels(panel).join(", ")}, in ${file}.`
  } catch (error) {
    // The run is paid for, so its result must still reach the user.
    return `review.models could not be written: ${messageOf(error)}`
  }
}

/** The cases and their price, before anything is spent. */
function proposal({ settings, context }: RunEnvironment, input: EvalInput, price: PriceRange): Reply {
  const { cases, seats, judge, notices } = input
  const models = [...new Set(seats.map((seat) => modelName(seat.models[0])))]
  const reused = cases.flatMap(({ trials }) => trials).filter(({ earlier }) => earlier).length
  const isDryRun = context.runFlags?.dryRun === true
  const rows = cases.map(({ guilty, fix }, index) => [index + 1, commitText(guilty), commitText(fix)])
  const costs = price.requests[1] ? priceLines(price, settings.limits.max_cost) : []
  if (reused)
    costs.push(`Earlier runs have paid for ${reused} of the ${plural(cases.length * seats.length, "review")}.`)
  const blocks = [
    line(
      `Each of these commits would be reviewed by ${models.join(", ")}${input.prove ? ", each once as it is and once running code" : ""}. The judge is ${modelName(judge.models[0])}.`,
    ),
    ...section("Cases", table(["Case", "The commit with the bug", "Its fix"], rows), bullets(notices)),
    ...section("Price", bullets(costs)),
    line("No model has been called. The same command with `--yes` starts the run."),
  ]
  const json = (): object => ({
    id: null,
    dry_run: true,
    cases: cases.map(caseJson),
    models: models.map((model) => ({ model, found: null })),
    notices,
    ...priceJson(price),
  })
  const text = toChat(blocks)
  return isDryRun ? { text, json } : { text, json, exit: EXIT.refused, needsYes: toChat(blocks.slice(0, -1)) }
}

export async function startEval(call: EvalCall, context: Context): Promise<Reply> {
  if (context.isModelsShell && !context.runFlags?.dryRun)
    throw new Refusal("Only the user can start an eval, with `/moot eval`. `--dry-run` lists its cases and its price.")
  const environment = await openEnvironment(context, "review")
  if (call.prove) await environment.openSandbox().check()
  const input = await evalInput(environment, call)
  const price = priceRange(input, forecastOf(evalProtocol, input).turns, environment.catalog.models)
  const isAgreed = call.yes || price.requests[1] === 0
  if (context.runFlags?.dryRun || !isAgreed) return proposal(environment, validateInput(input, environment), price)

  const start = (): StartedRun => {
    const { state, result } = startRun(environment, evalProtocol, input)
    const applied = result.then((done) => ({
      ...done,
      remarks: call.apply ? [applyRecommendation(state, environment)] : [],
    }))
    return { state, result: applied }
  }
  return launch(environment, { protocol: evalProtocol, input }, start)
}
