import * as v from "valibot"
import { isRepository } from "../../base/project.ts"
import { Refusal } from "../../base/refusal.ts"
import { hashOf, plural } from "../../base/text.ts"
import { checkProving } from "../../commands/common-input.ts"
import { entryOf, type ModelEntry, type Settings } from "../../config/schema.ts"
import { plainSeat, type RunEnvironment, RunStore, seatsByStem, validateInput } from "../../engine/index.ts"
import { CommonInput, type Seat } from "../../log/input.ts"
import { modelName } from "../../render/totals.ts"
import { commitOf, git, pathsIn } from "../../workspace/git.ts"
import { Guard } from "../../workspace/guard.ts"
import { collectChange } from "../review/change/collect.ts"
import { isAssetName, isLockFile } from "../review/change/harmless.ts"
import { commitTarget, readMessages } from "../review/change/target.ts"
import { firstReviewInput, freezeTarget } from "../review/prepare.ts"
import { reviewSettings } from "../review/settings.ts"
import { findPairs, type Pair } from "./cases/find.ts"
import { isSourceFile } from "./cases/kinds.ts"
import type { EvalCall } from "./index.ts"
import { buildReviewRequests, evalProtocol } from "./protocol.ts"
import { readResults } from "./results.ts"
import { type Case, EVAL, type EvalInput, reviewFor, type Trial } from "./schema.ts"

const SEARCH_MS = 25_000
const MANIFEST =
  /(?:^|\/)(?:package\.json|pyproject\.toml|setup\.(?:py|cfg)|requirements[\w.-]*\.txt|go\.mod|Cargo\.toml|Gemfile|composer\.json|pom\.xml)$/
const PATCH_CHARS = 30_000

type Bug = Omit<Case, "trials">
type Seating = Pick<EvalInput, "seats" | "judge">

export function listConfiguredModels(settings: Settings): Exclude<ModelEntry, string>[] {
  return [...(reviewSettings(settings).models ?? []), ...settings.models].map(entryOf)
}

/** Each model once, and without its fallbacks, whose finds would pass for its own. */
function seatModels({ roster, settings }: RunEnvironment, names: EvalCall["models"]): Seat[] {
  const entries = listConfiguredModels(settings).map(({ fallback: _, ...own }) => own)
  const distinct = [...new Map(entries.map((entry) => [JSON.stringify(entry), entry])).values()]
  const seats = seatsByStem(roster, names, { entries: distinct, key: "models" })
  const byModel = Map.groupBy(seats, ({ models }) => modelName(models[0]))
  return [...byModel.values()].flatMap(([seat]): Seat[] => (seat ? [{ ...seat, models: [seat.models[0]] }] : []))
}

/** Null where the reviewers would not see the faulty code, or the judge the fix. */
async function freezeBug(environment: RunEnvironment, { fix, guilty }: Pair, seating: Seating): Promise<Bug | null> {
  const { context, catalog, mask } = environment
  const { root } = context.project
  const [target, fixTarget] = await Promise.all([commitTarget(root, guilty.id), commitTarget(root, fix.id)])
  const guard = new Guard(context.project, catalog.readRules)
  const everything = { guard, mask, isWanted: () => true, isIgnored: () => false, base: fixTarget.from }
  const [review, fixed, message] = await Promise.all([
    freezeTarget(environment, target).then((subject) => firstReviewInput(environment, subject, seating)),
    collectChange(everything, fixTarget),
    readMessages(root, fixTarget),
  ])
  const isSourceLeftOut = [...review.leftOut, ...fixed.leftOut].some(
    ({ path, gap }) => isSourceFile(path) && (gap || !(isAssetName(path) || isLockFile(path))),
  )
  if (isSourceLeftOut || review.changes.length === 0) return null
  const patch = clipEnd(
    fixed.changes
      .filter(({ path }) => isSourceFile(path))
      .map((file) => file.patch)
      .join(""),
  )
  return {
    guilty: { id: guilty.id, subject: guilty.subject },
    fix: { id: fix.id, subject: fix.subject, message, patch },
    review: validateInput(review, environment),
  }
}

function clipEnd(patch: string): string {
  return patch.length > PATCH_CHARS ? `${patch.slice(0, patch.lastIndexOf("\n", PATCH_CHARS))}\n(and more)\n` : patch
}

/** The latest bugs, and why there are fewer than `wanted`, if there are. */
async function findBugs(
  environment: RunEnvironment,
  wanted: number,
  seating: Seating,
): Promise<[Bug[], string | null]> {
  const { project, signal } = environment.context
  const { root } = project
  if (!isRepository(root)) throw new Refusal(`${root} is not in a git repository, so it has no past bugs to find.`)
  if (!(await commitOf(root, "HEAD"))) return [[], "This repository has no commit yet."]
  const timeout = AbortSignal.timeout(SEARCH_MS)
  const bugs: Bug[] = []
  try {
    for await (const pair of findPairs(root, AbortSignal.any([signal, timeout]))) {
      const bug = await freezeBug(environment, pair, seating)
      if (bug && bugs.push(bug) === wanted) return [bugs, null]
    }
  } catch (error) {
    if (signal.aborted) throw new Refusal("Interrupted.")
    if (!timeout.aborted) throw error
    return [bugs, `The search of the history ended after ${SEARCH_MS / 1000} s.`]
  }
  const commits = plural(Number(await git(root, ["rev-list", "--count", "HEAD"])), "commit")
  return [bugs, `There is too little history: ${commits}. A case takes a small fix that says so in its subject.`]
}

/** Builds the trials of new cases. Each takes over the review or ruling that an earlier eval has paid for. */
function trialMaker(runs: RunStore, judge: Seat, provers: string[]): (bug: Bug, seat: Seat) => Trial {
  const reviews = new Map<string, NonNullable<Trial["earlier"]>>()
  const rulings = new Map<string, NonNullable<Trial["earlier"]>>()
  // Another machine's results are only its word.
  for (const run of runs.of(EVAL).filter(({ foreign }) => !foreign)) {
    for (const { review, match, reviewKey, matchKey, earlier } of readResults(run).flat()) {
      if (!review) continue
      const paid = { run: earlier?.run ?? run.id, review }
      reviews.set(reviewKey, paid)
      if (match !== undefined) rulings.set(matchKey, { ...paid, match })
    }
  }
  return (bug, seat) => {
    const review = reviewFor({ provers }, bug, seat)
    const asked = buildReviewRequests(review, seat).map(({ system, prompt, tools, tree }) => [
      system,
      prompt,
      tools,
      tree,
    ])
    const reviewKey = hashOf([seat.models[0], asked])
    const matchKey = hashOf([reviewKey, bug.fix.id, judge.models[0]])
    return { seat: seat.name, reviewKey, matchKey, earlier: rulings.get(matchKey) ?? reviews.get(reviewKey) }
  }
}

/** A copy has the dependencies that are installed today. */
async function describeMisfits(root: string, bugs: readonly Bug[]): Promise<string[]> {
  const misfits: string[] = []
  for (const [index, { guilty }] of bugs.entries()) {
    const changed = pathsIn(await git(root, ["diff", "--name-only", "--no-relative", "-z", guilty.id, "--"]))
    if (changed.some((path) => isLockFile(path) || MANIFEST.test(path))) misfits.push(String(index + 1))
  }
  const cases = `${misfits.length > 1 ? "cases" : "case"} ${misfits.join(", ")}`
  return misfits.length
    ? [
        `Today's dependencies may not fit ${cases}: a lock file or a manifest has changed since. Code may fail to run there.`,
      ]
    : []
}

export async function evalInput(given: RunEnvironment, call: EvalCall): Promise<EvalInput> {
  // The chat comes after every commit, and may well speak of the fix.
  const environment = { ...given, context: { ...given.context, runFlags: { noChat: true } } }
  const { context, roster, protocols } = environment
  const { root } = context.project
  if (call.prove) checkProving(environment)
  const seating = { seats: seatModels(environment, call.models), judge: plainSeat("judge", roster.judge()) }
  const [bugs, shortfall] = await findBugs(environment, call.cases, seating)
  const isShallow = (await git(root, ["rev-parse", "--is-shallow-repository"])).trim() === "true"
  const causes = isShallow
    ? ["This is a shallow clone, which hides older bugs. `git fetch --unshallow` fetches the rest."]
    : [shortfall ?? []].flat()
  const [first] = bugs
  if (!first) throw new Refusal(`No case was found. ${causes.join(" ")}`)

  using runs = new RunStore(root, protocols)
  const twins = call.prove ? seating.seats.map((seat) => ({ ...seat, name: `${seat.name}+prove` })) : []
  const seats = [...seating.seats, ...twins]
  const provers = twins.map(({ name }) => name)
  const makeTrial = trialMaker(runs, seating.judge, provers)
  const misfits = call.prove ? await describeMisfits(root, bugs) : []
  const fewer = shortfall ? [`Only ${bugs.length} of ${plural(call.cases, "case")} could be found.`] : []
  return {
    ...v.parse(CommonInput, first.review),
    protocol: evalProtocol.name,
    flow: evalProtocol.flow,
    topic: `Which models find this repository's bugs? ${plural(bugs.length, "case")}, ${plural(seating.seats.length, "model")}`,
    // Each case has its own context, instructions, map and tree.
    ...{ context: "", instructions: "", map: "", tree: undefined, masked: 0 },
    seats,
    provers,
    prove: call.prove,
    notices: [...roster.notices, ...misfits, ...(causes.length ? [[...fewer, ...causes].join(" ")] : [])],
    cases: bugs.map((bug) => ({ ...bug, trials: seats.map((seat) => makeTrial(bug, seat)) })),
  }
}
