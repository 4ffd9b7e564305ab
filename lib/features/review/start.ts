import type { Context, Reply } from "../../commands/context.ts"
import { launchNew } from "../../commands/launch.ts"
import { commonInput } from "../../engine/common-input.ts"
import { openEnvironment } from "../../engine/environment.ts"
import { EXIT } from "../../engine/protocol.ts"
import { plainSeat, seatsByStem } from "../../engine/roster.ts"
import { line } from "../../render/blocks.ts"
import { toChat } from "../../render/markdown.ts"
import { Guard } from "../../workspace/guard.ts"
import { collectChanges } from "./change/collect.ts"
import type { ReviewCall } from "./index.ts"
import { reviewProtocol } from "./protocol.ts"
import type { ReviewInput } from "./schema.ts"
import { leftOutBlocks } from "./view.ts"

function nothingToReview(leftOut: ReviewInput["leftOut"]): Reply {
  const complete = !leftOut.some(({ gap }) => gap)
  const said = complete
    ? "There are no changes to review, so no model was called."
    : "The review is incomplete: no changed file could be read, so no model was called."
  return {
    text: toChat([line(said), ...leftOutBlocks(leftOut)]),
    json: () => ({ id: null, status: "finished", outcome: null, complete, left_out: leftOut }),
    exit: complete ? EXIT.ok : EXIT.incomplete,
  }
}

export async function startReview(
  { prompt, base, models, files, verbose }: ReviewCall,
  context: Context,
): Promise<Reply> {
  const environment = await openEnvironment(context, "lab")
  const { catalog, settings, mask, roster } = environment
  const seating = { seats: seatsByStem(roster, models), judge: plainSeat("judge", roster.judge()) }
  // The lab's folder is not hidden here: a change could name any folder as that.
  const guard = new Guard(context.project, catalog.readRules)
  const { from, touched, ...frozen } = await collectChanges(guard, mask, base, settings.lab.output_dir)
  const common = await commonInput(environment, reviewProtocol, {
    topic: prompt,
    files,
    ...seating,
    change: { from, touched },
  })
  if (frozen.changes.length === 0) return nothingToReview(frozen.leftOut)
  return launchNew(context, environment, reviewProtocol, { ...common, ...frozen, folder: "" }, { verbose })
}
