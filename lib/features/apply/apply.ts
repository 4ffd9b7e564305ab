import { join } from "node:path"
import { Refusal } from "../../base/refusal.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { openRuns } from "../../engine/index.ts"
import { toChat } from "../../render/markdown.ts"
import { Guard } from "../../workspace/guard.ts"
import { realPath } from "../../workspace/paths.ts"
import { replaceFiles } from "../../workspace/write.ts"
import type { ApplyCall } from "./index.ts"

const RECENT_RUNS = 1000

export async function applyPatch({ choice, run: name }: ApplyCall, context: Context): Promise<Reply> {
  if (context.isModelsShell) throw new Refusal("Only the user can apply a patch, with `/moot apply`.")
  const { root } = context.project
  using runs = await openRuns(context)
  const recent = runs.readable(runs.log.ids(RECENT_RUNS))
  const run = name ? runs.read(name) : recent.find(({ protocol, foreign }) => protocol.patchFiles && !foreign)
  if (!run) throw new Refusal("No run has a patch yet. Start one with `moot review --prove`.")
  if (run.foreign) throw new Refusal(`Run ${run.id} is from another machine, so it may not change your files.`)
  if (!run.protocol.patchFiles) throw new Refusal(`Run ${run.id} is of a kind that has no patches.`)
  if (!run.ending) throw new Refusal(`Run ${run.id} has not finished. Name another with --run.`)

  const { files, blocks } = await run.protocol.patchFiles(run, choice, root)
  const guard = new Guard(context.project, [])
  for (const [place] of files) {
    const path = join(root, place)
    const fault = realPath(path) === path ? (await guard.closed([path])).get(path) : "it is a link"
    if (fault) throw new Refusal(`${place} cannot be patched: ${fault}. Nothing was changed.`)
  }
  replaceFiles(files.map(([place, text]) => [join(root, place), text]))
  return { text: toChat(blocks), json: () => ({ run: run.id, files: files.map(([place]) => place) }) }
}
