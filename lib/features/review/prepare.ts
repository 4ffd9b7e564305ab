import { existsSync } from "node:fs"
import { join, resolve } from "node:path"
import type { Project } from "../../base/project.ts"
import { messageOf, Refusal } from "../../base/refusal.ts"
import { hashOf } from "../../base/text.ts"
import { clip, tokensOf } from "../../base/tokens.ts"
import { conversationFor } from "../../commands/chat-input.ts"
import { commonInput, mapOfProject } from "../../commands/common-input.ts"
import { findCurrentPlan } from "../../commands/latest-plan.ts"
import { plainSeat, type RunEnvironment, seatsByStem } from "../../engine/index.ts"
import { isSpoken } from "../../inputs/conversation.ts"
import type { Seat } from "../../log/input.ts"
import { isRunFile } from "../../workspace/artifacts.ts"
import { readText } from "../../workspace/file-text.ts"
import { git, tryGit } from "../../workspace/git.ts"
import { Guard } from "../../workspace/guard.ts"
import { within } from "../../workspace/paths.ts"
import { labFolder } from "../lab/settings.ts"
import type { Subject } from "./change/collect.ts"
import { type Collector, collectChange, type FrozenChange } from "./change/collect.ts"
import { describeOtherVersions } from "./change/other-versions.ts"
import { matchFromRoot, matchLikeGitignore, type PathTest } from "./change/patterns.ts"
import { readRules } from "./change/rules.ts"
import type { ChangedFile, Target } from "./change/schema.ts"
import { branchTarget, readMessages, resolveTarget } from "./change/target.ts"
import { readDismissals } from "./dismissals/file.ts"
import { readDiscussion } from "./github/discussion.ts"
import type { ReviewCall } from "./index.ts"
import { recall } from "./memory/recall.ts"
import { reviewProtocol } from "./protocol.ts"
import type { ReviewInput, Step } from "./schema.ts"
import { reviewSettings } from "./settings.ts"

/* From a call to a review's frozen input. */

const DEFAULT_FOCUS = "Review the changes."
const INTENT_TOKENS = 1500
/** A later review reads little code, and must not pay for all the background again. */
const LATER_TOKENS = { chat: 500, intent: 200, request: 1200 }
/** A change cannot ignore the very file that says what is ignored. */
const SETTINGS_FILE = /(?:^|\/)\.opencode\/moot\.jsonc?$/

export interface ReviewOrder extends ReviewCall {
  /** In place of the flags that name one. */
  target?: Target
  /** `review.auto` or a git hook gave the order. */
  isAuto?: boolean
}

async function resolveScope({ root, directory }: Project, given: readonly string[], target: Target): Promise<string[]> {
  const places = given.map((path) => within(root, resolve(directory, path)))
  for (const [index, place] of places.entries()) {
    const isIn = async (side: string): Promise<boolean> =>
      (await tryGit(root, ["cat-file", "-e", `${side}:${place}`])) !== null
    const isOnDisk = target.workTree && existsSync(join(root, place ?? ""))
    if (place === null || !(/[*?[{]/.test(place) || isOnDisk || (await isIn(target.to)) || (await isIn(target.from))))
      throw new Refusal(`--path ${given[index]} is no file or folder of what is reviewed.`)
  }
  return places.filter((place) => place !== null)
}

/** The lab's folder is not hidden here: a change could name any folder as that. */
const guardChanges = ({ context, catalog }: RunEnvironment): Guard => new Guard(context.project, catalog.readRules)

function matchIgnored({ settings }: RunEnvironment): PathTest {
  const isNamed = matchLikeGitignore(reviewSettings(settings).ignore)
  return (path) => isNamed(path) && !SETTINGS_FILE.test(path)
}

export async function freezeTarget(
  environment: RunEnvironment,
  target: Target,
  paths: readonly string[] = [],
): Promise<Subject> {
  const scope = await resolveScope(environment.context.project, paths, target)
  const collector: Collector = {
    guard: guardChanges(environment),
    mask: environment.mask,
    isWanted: scope.length ? matchFromRoot(scope) : () => true,
    isIgnored: matchIgnored(environment),
    base: target.rulesAt ?? target.from,
  }
  return { ...(await collectChange(collector, target, scope.length > 0)), target, collector, scope }
}

export const isEmpty = ({ changes, credentials }: FrozenChange): boolean => changes.length + credentials.length === 0

/** What the order means. With nothing uncommitted to review, a plain `review` means the branch's own commits. */
export async function findSubject(environment: RunEnvironment, order: ReviewOrder): Promise<Subject> {
  const { context, settings } = environment
  const { root } = context.project
  const [guard, isIgnored] = [guardChanges(environment), matchIgnored(environment)]
  const isWithheld = (path: string): boolean => isIgnored(path) || guard.nameFault(join(root, path)) !== undefined
  const isOwnOutput = (path: string): boolean => isRunFile(context.project.root, labFolder(settings), path)
  const target = order.target ?? (await resolveTarget(order, context, { isOwnOutput, isWithheld, keepsStaged: true }))
  const subject = await freezeTarget(environment, target, order.paths)
  const isClean = isEmpty(subject) && !subject.editsElsewhere && !subject.leftOut.some(({ gap }) => gap)
  if (!isClean || !target.workTree || order.base || order.isAuto) return subject
  const branch = await branchTarget(root, target)
  return branch.from === target.from ? { ...subject, target: branch } : freezeTarget(environment, branch, order.paths)
}

export function describeSubject({ target, scope }: Subject): string {
  return target.name + (scope.length ? `, in ${scope.map((path) => path || ".").join(", ")}` : "")
}

async function readRulesFor(
  environment: RunEnvironment,
  { target, touched }: Subject,
  changes: readonly ChangedFile[],
): Promise<string> {
  const { fileGuard, settings, mask } = environment
  const change = { from: target.from, touched, at: target.rulesAt }
  const paths = changes.map(({ path }) => path)
  return mask.apply(await readRules(fileGuard, reviewSettings(settings).rules, paths, change))
}

async function readRequest({ mask, roster }: RunEnvironment, { request = {} }: Target): Promise<string> {
  if (!request.github || !request.details) return ""
  return readDiscussion(request.github, request.details, mask).catch((error: unknown) => {
    roster.notices.add(`The request's discussion could not be read. ${messageOf(error)}`)
    return ""
  })
}

export interface Asked extends Pick<ReviewCall, "prompt" | "files" | "prove"> {
  seats: Seat[]
  judge: Seat
  withoutMap?: boolean
}

/** A first review's input, with no dismissals. It is all that `eval` gives a model too. */
export async function firstReviewInput(
  environment: RunEnvironment,
  subject: Subject,
  asked: Asked,
): Promise<ReviewInput> {
  const { context, settings, mask } = environment
  const { root } = context.project
  const { target, touched, changes, leftOut, credentials } = subject
  const { prompt = DEFAULT_FOCUS, files, seats, judge, withoutMap = false } = asked
  const [messages, discussion, rules, differs] = await Promise.all([
    readMessages(root, target),
    readRequest(environment, target),
    readRulesFor(environment, subject, changes),
    describeOtherVersions(root, target, changes),
  ])
  const intent = `The commit messages, which say what the author meant to do:\n${clip(mask.apply(messages), INTENT_TOKENS)}`
  const common = await commonInput(environment, reviewProtocol, {
    topic: prompt,
    context: [discussion, messages && intent].filter(Boolean).join("\n\n"),
    files,
    seats,
    judge,
    change: { from: target.from, touched, at: target.rulesAt },
    tree: target.to,
    prove: asked.prove,
    withoutConclusions: true,
    withoutMap,
  })
  return {
    ...common,
    changes,
    leftOut,
    credentials,
    rules,
    differs,
    folder: "",

    from: target.from,
    subject: target.request?.details?.title ?? messages.split("\n", 1)[0],
    isRequest: target.request && subject.scope.length === 0,
    covers: describeSubject(subject),
    remarks: target.remarks,
    status: target.workTree?.status ?? "",
    checksAll: reviewSettings(settings).check === "all",
    failOn: reviewSettings(settings).fail_on,
    dismissals: [],
    known: [],
    isAuto: false,
    masksProviderKey: false,
  }
}

/** Reviews build on each other only if the same models were asked the same thing. House rules are compared file by file. */
async function nameStep(
  { context, settings, roster }: RunEnvironment,
  { target, scope }: Subject,
  input: ReviewInput,
): Promise<Step> {
  const trees = await git(context.project.root, ["rev-parse", `${target.from}^{tree}`, `${target.to}^{tree}`])
  const [from = "", to = ""] = trees.split("\n")
  const models = input.seats.map(({ name, models: [first] }) => [name, first]).sort()
  // Unless it is set, the judge is the chat's model, which a hook does not share.
  const judge = roster.hasJudge ? input.judge.models[0] : null
  const { topic, files, images, instructions, tools, checksAll } = input
  const { ignore } = reviewSettings(settings)
  const terms = [models, judge, scope, ignore, topic, files, images, instructions, tools, checksAll]
  return { from, to, terms: hashOf(terms) }
}

/** A gate that nobody typed, and another person's request, follow no plan of this user's. */
function readPlan(environment: RunEnvironment, { isAuto, isRequest, changes }: ReviewInput): ReviewInput["plan"] {
  const path = isAuto || isRequest || changes.length === 0 ? undefined : findCurrentPlan(environment)?.place
  return path
    ? { path, text: readText(environment.fileGuard, join(environment.context.project.root, path)) }
    : undefined
}

/** The project's map, the plan and the chat, as far as what is left to read needs them. */
async function withBackground(environment: RunEnvironment, input: ReviewInput): Promise<ReviewInput> {
  const sizeOf = (files: readonly ChangedFile[]): number => tokensOf(files.map(({ patch }) => patch))
  if (!input.later || 2 * sizeOf(input.later.delta) > sizeOf(input.changes))
    return { ...input, map: await mapOfProject(environment, input.tree), plan: readPlan(environment, input) }
  const chat = input.chat && (await conversationFor(environment, LATER_TOKENS.chat, isSpoken))
  return { ...input, chat, context: clip(input.context, input.isRequest ? LATER_TOKENS.request : LATER_TOKENS.intent) }
}

/** The input of a review, which builds on earlier ones unless the order says `--full`. */
export async function reviewInput(
  environment: RunEnvironment,
  subject: Subject,
  order: ReviewOrder,
): Promise<ReviewInput> {
  const { context, settings, roster, catalog, mask } = environment
  const own = reviewSettings(settings).models
  // `eval` may have found that one model is enough, so a list of one is taken at its word.
  const names = order.models ?? (own?.length ? [] : undefined)
  const seats = seatsByStem(roster, names, own ? { entries: own, key: "review.models" } : undefined)
  const judge = plainSeat("judge", roster.judge())
  const [first, dismissals] = await Promise.all([
    firstReviewInput(environment, subject, {
      ...order,
      prove: order.prove ?? settings.prove,
      seats,
      judge,
      withoutMap: true,
    }),
    readDismissals(context.project.root, subject.target),
  ])
  const step = await nameStep(environment, subject, first)
  const { failOn = first.failOn, isAuto = false, writesFolder } = order
  const input = { ...first, step, dismissals, failOn, isAuto, writesFolder }
  const rulesFor = (changes: readonly ChangedFile[]): Promise<string> => readRulesFor(environment, subject, changes)
  const recalled = await recall(environment, { input, step, subject, rulesFor }, order.full ?? false)
  const masksProviderKey = recalled.masksProviderKey || catalog.secrets.some((secret) => mask.hasMasked(secret))
  return withBackground(environment, { ...input, ...recalled, masksProviderKey })
}
