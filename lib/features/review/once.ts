import { Refusal } from "../../base/refusal.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { EXIT } from "../../commands/command.ts"
import { launchNew } from "../../commands/launch.ts"
import { isRunOf, type LoadedRun, openEnvironment, type RunEnvironment } from "../../engine/index.ts"
import { wantedInput } from "../../inputs/wanted.ts"
import { line } from "../../render/blocks.ts"
import { toChat } from "../../render/markdown.ts"
import type { Subject } from "./change/collect.ts"
import { needsCheck, needsRecheck } from "./findings/checks.ts"
import { credentialsToRaise } from "./findings/place.ts"
import type { ReviewCall } from "./index.ts"
import { gapAnnotations, toAnnotations } from "./output/github.ts"
import { leftOutBlocks } from "./output/view.ts"
import { describeSubject, findSubject, isEmpty, type ReviewOrder, reviewInput } from "./prepare.ts"
import { reviewProtocol } from "./protocol.ts"
import { seatsToAsk } from "./reading.ts"
import { REVIEW, type Review, type ReviewInput } from "./schema.ts"

function nothingToReview(subject: Subject, format: ReviewCall["format"]): Reply {
  const { leftOut, target } = subject
  const complete = !leftOut.some(({ gap }) => gap)
  const said = complete
    ? `There are no changes to review (${describeSubject(subject)}), so no model was called.`
    : "The review is incomplete: no changed file could be read, so no model was called. Check them yourself. To pass over them for good, name them in `review.ignore`."
  const blocks = [line(said), ...target.remarks.map(line), ...leftOutBlocks(leftOut)]
  return {
    text: format ? gapAnnotations(leftOut) : toChat(blocks),
    isVerbatim: format !== undefined,
    json: () => ({ id: null, status: "finished", outcome: null, complete, left_out: leftOut }),
    exit: complete ? EXIT.ok : EXIT.incomplete,
  }
}

async function launchReview(
  environment: RunEnvironment<Context>,
  input: ReviewInput,
  order: ReviewOrder,
): Promise<Reply> {
  const reply = await launchNew(environment, reviewProtocol, input, { verbose: order.verbose })
  const review = reviewIn(reply)
  return order.format && review ? { ...reply, text: toAnnotations(review), isVerbatim: true } : reply
}

function needsModel(input: ReviewInput): boolean {
  const carried = input.later?.carried.flatMap(({ claims }) => claims) ?? []
  const hasNewDoubt = credentialsToRaise(input).some(({ isCertain }) => !isCertain)
  const hasOpenClaim = carried.some((claim) => needsRecheck(claim) || needsCheck(claim, input))
  return seatsToAsk(input).length > 0 || hasNewDoubt || hasOpenClaim
}

/** Starting OpenCode takes seconds, so a shell first tries without it. Null if OpenCode is needed after all. */
async function reviewWithoutHost(order: ReviewOrder, given: Context): Promise<Reply | null> {
  // A request takes the network, and a try that fails would ask for all of it twice.
  if (!given.withoutHost || order.pr) return null
  const [{ stand, isRemembered }, piped] = await Promise.all([given.withoutHost(), given.readInput?.()])
  const context = { ...given, ...stand, attached: [...(piped ? [wantedInput(piped)] : []), ...(given.attached ?? [])] }
  let prepared: { environment: RunEnvironment<Context>; input: ReviewInput }
  try {
    const environment = await openEnvironment(context, "review")
    const subject = await findSubject(environment, order)
    if (isEmpty(subject) && (isRemembered || subject.touched.size === 0)) return nothingToReview(subject, order.format)
    if (!isRemembered || order.full) return null
    prepared = { environment, input: await reviewInput(environment, subject, order) }
  } catch (error) {
    // What OpenCode offers today may mend it, and otherwise it is refused there.
    if (error instanceof Refusal) return null
    throw error
  }
  const { environment, input } = prepared
  const isSeatedAsSet = environment.roster.notices.size === 0
  if (!isSeatedAsSet || input.masksProviderKey || needsModel(input)) return null
  return launchReview(environment, input, order)
}

export async function reviewOnce(order: ReviewOrder, context: Context): Promise<Reply> {
  const reply = await reviewWithoutHost(order, context)
  if (reply) return reply
  const environment = await openEnvironment(context, "review")
  const subject = await findSubject(environment, order)
  const result = isEmpty(subject)
    ? nothingToReview(subject, order.format)
    : await launchReview(environment, await reviewInput(environment, subject, order), order)
  if (!order.post) return result
  return (await import("./github/reply.ts")).withPost(result, context, subject, reviewIn(result))
}

export function reviewIn({ run }: Reply): LoadedRun<Review> | null {
  return run && isRunOf(REVIEW, run) ? run : null
}
