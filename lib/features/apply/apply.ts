import { Refusal } from "../../base/refusal.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { type LoadedRun, openRuns, type RunStore } from "../../engine/index.ts"
import { toChat } from "../../render/markdown.ts"
import { Guard } from "../../workspace/guard.ts"
import { patchProject } from "../../workspace/write.ts"
import type { ApplyCall } from "./index.ts"

const RECENT_RUNS = 1000

/** A number may be a candidate's or a finding's. Without one, only a run that picks a winner can be meant. */
function findLatest(runs: RunStore, hasChoice: boolean): LoadedRun | undefined {
  const ids = runs.log.ids(RECENT_RUNS)
  const find = (isWanted: (run: LoadedRun) => unknown) =>
    runs.readable(ids).find((run) => !run.foreign && isWanted(run))
  const withWinner = hasChoice ? undefined : find(({ protocol }) => protocol.hasWinningPatch)
  return withWinner ?? find(({ protocol }) => protocol.patchFiles)
}

export async function applyPatch({ choice, run: name }: ApplyCall, context: Context): Promise<Reply> {
  if (context.isModelsShell) throw new Refusal("Only the user can apply a patch, with `/moot apply`.")
  const { root } = context.project
  using runs = await openRuns(context)
  const run = name ? runs.read(name) : findLatest(runs, choice !== undefined)
  if (!run) throw new Refusal("No run has a patch yet. Start one with `moot solve` or `moot review --prove`.")
  if (run.foreign) throw new Refusal(`Run ${run.id} is from another machine, so it may not change your files.`)
  if (!run.protocol.patchFiles) throw new Refusal(`Run ${run.id} is of a kind that has no patches.`)
  if (!run.ending) throw new Refusal(`Run ${run.id} has not finished. Name another with --run.`)

  const { files, blocks } = await run.protocol.patchFiles(run, choice, root)
  await patchProject(new Guard(context.project, []), files)
  return { text: toChat(blocks), json: () => ({ run: run.id, files: files.map(([place]) => place) }) }
}
