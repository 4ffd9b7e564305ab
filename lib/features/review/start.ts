import type { Context, Reply } from "../../commands/context.ts"
import { launchNew } from "../../commands/launch.ts"
import { openEnvironment } from "../../engine/environment.ts"
import type { LoadedRun } from "../../engine/protocol.ts"
import { EXIT, isRunOf } from "../../engine/protocol.ts"
import { line } from "../../render/blocks.ts"
import { toChat } from "../../render/markdown.ts"
import { withSubjectRead } from "./change/subject.ts"
import type { ReviewCall } from "./index.ts"
import { gapAnnotations, toAnnotations } from "./output/github.ts"
import { leftOutBlocks } from "./output/view.ts"
import { reviewInput } from "./prepare.ts"
import { reviewProtocol } from "./protocol.ts"
import type { Review, ReviewInput } from "./schema.ts"
import { REVIEW } from "./schema.ts"

function nothingToReview({ covers, leftOut, differs = [] }: ReviewInput, format: ReviewCall["format"]): Reply {
  const complete = !leftOut.some(({ gap }) => gap)
  const said = complete
    ? `There are no changes to review in ${covers}, so no model was called.`
    : "The review is incomplete: no changed file could be read, so no model was called."
  return {
    text: format ? gapAnnotations(leftOut) : toChat([line(said), ...differs.map(line), ...leftOutBlocks(leftOut)]),
    isVerbatim: format !== undefined,
    json: () => ({ id: null, status: "finished", outcome: null, complete, left_out: leftOut }),
    exit: complete ? EXIT.ok : EXIT.incomplete,
  }
}

export async function reviewOnce(call: ReviewCall, context: Context, isAuto = false): Promise<Reply> {
  const environment = await openEnvironment(context, "review")
  const input = { ...(await reviewInput(environment, call)), isAuto }
  if (input.changes.length === 0) return nothingToReview(input, call.format)
  const reply = await launchNew(context, environment, reviewProtocol, input, { verbose: call.verbose })
  const review = reviewIn(reply)
  return call.format && review ? { ...reply, text: toAnnotations(review), isVerbatim: true } : reply
}

export function reviewIn({ run }: Reply): LoadedRun<Review> | null {
  return run && isRunOf(REVIEW, run) ? run : null
}

export async function startReview(given: ReviewCall, context: Context): Promise<Reply> {
  const call = await withSubjectRead(given, context.project)
  // Paths that say what to review are not attachments too.
  const attached = call === given ? context.attached : context.attached?.filter((wanted) => "bytes" in wanted)
  const own = { ...context, attached }
  return call.fix ? (await import("./fix.ts")).reviewAndFix(call, own) : reviewOnce(call, own)
}
