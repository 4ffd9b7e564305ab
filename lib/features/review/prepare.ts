import { existsSync } from "node:fs"
import { join, resolve } from "node:path"
import type { Project } from "../../base/project.ts"
import { Refusal } from "../../base/refusal.ts"
import { clip, tokensOf } from "../../base/tokens.ts"
import { commonInput, conversationFor } from "../../engine/common-input.ts"
import { isSpoken } from "../../engine/conversation.ts"
import type { RunEnvironment } from "../../engine/environment.ts"
import { plainSeat, seatsByStem } from "../../engine/roster.ts"
import { RunStore } from "../../engine/store.ts"
import type { Seat } from "../../log/input.ts"
import { tryGit } from "../../workspace/git.ts"
import { Guard } from "../../workspace/guard.ts"
import { within } from "../../workspace/paths.ts"
import { collectChanges } from "./change/collect.ts"
import { reviewedCode } from "./change/reviewed-code.ts"
import { rulesFor } from "./change/rules.ts"
import { anywhereMatcher, pathMatcher } from "./change/subject.ts"
import type { Target } from "./change/target.ts"
import { messagesOf, targetOf } from "./change/target.ts"
import { dismissalsFor } from "./dismissals/file.ts"
import type { ReviewCall } from "./index.ts"
import { earlierReviews, memoryKey } from "./memory/recall.ts"
import { reviewProtocol } from "./protocol.ts"
import type { ChangedFile, ReviewInput } from "./schema.ts"

const DEFAULT_FOCUS = "Review the changes."
const INTENT_TOKENS = 1500
/** A later review reads little code, and must not pay for all the background again. */
const LATER_TOKENS = { chat: 500, intent: 200 }

/** The paths of --path, from the root. */
async function scopeOf(
  { root, directory }: Project,
  given: readonly string[],
  { from, tree }: Target,
): Promise<string[]> {
  const places = given.map((path) => within(root, resolve(directory, path)))
  for (const [index, place] of places.entries()) {
    const isIn = async (side: string | null): Promise<boolean> =>
      side ? (await tryGit(root, ["cat-file", "-e", `${side}:${place}`])) !== null : existsSync(join(root, place ?? ""))
    if (place === null || !(/[*?[{]/.test(place) || (await isIn(tree)) || (await isIn(from))))
      throw new Refusal(`--path ${given[index]} is no file or folder of what is reviewed.`)
  }
  return places.filter((place) => place !== null)
}

export interface Asked extends Pick<ReviewCall, "prompt" | "paths" | "files"> {
  seats: Seat[]
  judge: Seat
}

/** A first review's input, with no dismissals. It is all that `eval` gives a model too. */
export async function firstReviewInput(
  environment: RunEnvironment,
  target: Target,
  { prompt = DEFAULT_FOCUS, paths = [], files, seats, judge }: Asked,
): Promise<{ input: ReviewInput; touched: Set<string> }> {
  const { context, catalog, settings, mask, fileGuard } = environment
  const { project } = context
  const { ignore, rules, check } = settings.review
  const scope = await scopeOf(project, paths, target)
  // The lab's folder is not hidden here: a change could name any folder as that.
  const guard = new Guard(project, catalog.readRules)
  const selection = { isWanted: scope.length ? pathMatcher(scope) : () => true, isIgnored: anywhereMatcher(ignore) }
  const [{ touched, ...frozen }, messages] = await Promise.all([
    collectChanges(guard, mask, target, { ...selection, labFolder: settings.lab.output_dir }),
    messagesOf(project.root, target),
  ])
  const change = { from: target.from, touched, at: target.rulesAt }
  const common = await commonInput(environment, reviewProtocol, {
    topic: prompt,
    context:
      messages &&
      `The commit messages, which say what the author meant to do:\n${clip(mask.apply(messages), INTENT_TOKENS)}`,
    files,
    seats,
    judge,
    change,
    tree: target.tree ?? undefined,
  })
  const input: ReviewInput = {
    ...common,
    ...frozen,
    folder: "",
    base: null,
    from: target.from,
    covers: target.name + (scope.length ? `, in ${scope.map((path) => path || ".").join(", ")}` : ""),
    rules: await rulesFor(
      fileGuard,
      rules,
      frozen.changes.map(({ path }) => path),
      change,
    ),
    checksAll: check === "all",
    dismissals: [],
    isAuto: false,
  }
  return { input: { ...input, memory: memoryKey(target.series, input, [scope, ignore, rules]) }, touched }
}

/** The input of a review, which builds on the last of its series unless the call says `--full`. */
export async function reviewInput(environment: RunEnvironment, call: ReviewCall): Promise<ReviewInput> {
  const { context, settings, roster, protocols, mask } = environment
  const own = settings.review.models
  // `eval` may have found that one model is enough, so a list of one is taken at its word.
  const seats = seatsByStem(roster, call.models ?? (own?.length ? [] : undefined), own ?? undefined)
  const judge = plainSeat("judge", roster.judge())
  const target = await targetOf(call, context)
  const [first, dismissals] = await Promise.all([
    firstReviewInput(environment, target, { ...call, seats, judge }),
    dismissalsFor(context.project.root, target),
  ])
  const input = { ...first.input, dismissals, rules: mask.apply(first.input.rules) }
  if (call.full || input.changes.length === 0) return input

  using runs = new RunStore(context.project.root, protocols)
  const later = earlierReviews(runs, input, first.touched, reviewedCode(environment, input))
  const sizeOf = (files: readonly ChangedFile[]): number => tokensOf(files.map(({ patch }) => patch))
  if (!later || 2 * sizeOf(later.delta) > sizeOf(input.changes)) return { ...input, later }
  const chat = input.chat && (await conversationFor(environment, LATER_TOKENS.chat, isSpoken))
  return { ...input, later, chat, map: "", context: clip(input.context, LATER_TOKENS.intent) }
}
