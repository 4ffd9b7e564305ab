import { join } from "node:path"
import { Refusal } from "../../base/refusal.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { commonInput } from "../../commands/common-input.ts"
import { findLatestPlan } from "../../commands/latest-plan.ts"
import { launchNew } from "../../commands/launch.ts"
import { openEnvironment, plainSeat } from "../../engine/index.ts"
import { readText } from "../../workspace/file-text.ts"
import type { PlanCall } from "./index.ts"
import { labProtocol } from "./protocol.ts"

/** `plan --revise`: the judge rewrites the latest final plan, as it now is on disk, into a folder of its own. */
export async function startRewrite(
  { prompt, files, models, web, prove, verbose }: PlanCall,
  context: Context,
): Promise<Reply> {
  if (models) throw new Refusal("The judge alone rewrites a plan, so leave out --models.")
  const environment = await openEnvironment(context, "lab")
  const plan = findLatestPlan(environment)
  if (!plan) throw new Refusal("There is no final plan to revise. Make one with `moot plan <task>`.")
  const { topic, context: before } = plan.run.input
  const common = await commonInput(environment, labProtocol, {
    topic: prompt,
    // A plan that was rewritten before has its first task in its context.
    context: before || `The plan was written for this task:\n${topic}`,
    files,
    web,
    prove: prove ?? environment.settings.prove,
    withoutConclusions: true,
    seats: [],
    judge: plainSeat("judge", environment.roster.judge()),
  })
  const attached = { path: plan.place, text: readText(environment.fileGuard, join(context.project.root, plan.place)) }
  const own = { workflow: "rewrite" as const, combines: true, folder: "", plans: [], seed: 0 }
  return launchNew(environment, labProtocol, { ...common, ...own, files: [...common.files, attached] }, { verbose })
}
