import { entryOf } from "../config/schema.ts"
import { openRuns } from "../engine/index.ts"
import { UnreadableRun } from "../log/fold.ts"
import { titleOf } from "../render/title.ts"
import { kindOf } from "../render/view.ts"
import type { Choice, Context } from "./command.ts"

/* What a shell offers at the Tab key. None of it needs OpenCode, which would take too long to start. */

const RUNS_OFFERED = 30

export async function recentRuns(context: Context): Promise<Choice[]> {
  using runs = await openRuns(context)
  const recent = runs.log.ids(RUNS_OFFERED).map((id): Choice => {
    const run = runs.tryRead(id)
    return [id, run instanceof UnreadableRun ? "unreadable" : `${kindOf(run)}: ${titleOf(run)}`]
  })
  return [["last", "the latest run"], ...recent]
}

export function configuredModels({ settings }: Context): Choice[] {
  const names = settings.listModels().map((entry) => entryOf(entry).model)
  return [...new Set(names)].map((name) => [name, ""])
}
