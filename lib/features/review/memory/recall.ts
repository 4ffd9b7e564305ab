import * as v from "valibot"
import { LIMITS } from "../../../base/limits.ts"
import { memoised } from "../../../base/memoised.ts"
import { Refusal } from "../../../base/refusal.ts"
import { isRunOf, type LoadedRun, type RunEnvironment, RunStore } from "../../../engine/index.ts"
import { decisionsOf } from "../../../log/fold.ts"
import { git } from "../../../workspace/git.ts"
import { isNotebookName } from "../../../workspace/notebook.ts"
import type { Subject } from "../change/collect.ts"
import { collectEdits, type Edits } from "../change/collect.ts"
import { ReviewedCode } from "../change/reviewed-code.ts"
import type { ChangedFile } from "../change/schema.ts"
import { groupForRecheck, MOST_CHECKS } from "../findings/checks.ts"
import { reviewResult } from "../findings/result.ts"
import { type Issue, mapClaims, Raised } from "../findings/schema.ts"
import { type Later, REVIEW, type Review, Reviewed, type ReviewInput, type Step } from "../schema.ts"
import { carryIssues } from "./carry.ts"
import { findRoute, type ReviewedStep, type Route, type Way } from "./route.ts"

/* What a review takes over from earlier ones. Wherever that could change its verdict, it takes nothing. */

const MOST_RUNS = 1000
const MOST_COMMITS = 200
const MOST_ROUTES = 5
const MOST_KNOWN = 200
/** Edits a little larger than the change are still read, since they show what was removed. */
const SPARE_BYTES = 4000

/** The present change, as memory needs it. */
export interface Present {
  input: ReviewInput
  step: Step
  subject: Subject
  rulesFor(changes: readonly ChangedFile[]): Promise<string>
}

export interface Recalled extends Pick<ReviewInput, "known" | "later" | "answered"> {
  /** One of the reviews that it rests on masked a provider's key. */
  masksProviderKey?: boolean
}

type Past = LoadedRun<Review>
type Indexed = ReviewedStep & { isWhole: boolean }

const pathsOf = (files: readonly ChangedFile[]): Set<string> =>
  new Set(files.flatMap(({ path, oldPath }) => [path, oldPath ?? path]))

class Memory {
  /** The reviews under the same terms, newest first. One that could run no code does not stand in for one that can. */
  readonly #steps: Indexed[]
  readonly #paths: Set<string>

  constructor(
    private readonly runs: RunStore,
    private readonly environment: RunEnvironment,
    private readonly present: Present,
  ) {
    this.#paths = pathsOf(present.input.changes)
    this.#steps = runs.log
      .decisionsUnder(REVIEW.name, "reviewed/1", MOST_RUNS)
      .flatMap(({ run, decision }) =>
        v.is(Reviewed, decision) && decision.terms === present.step.terms && (decision.prove || !present.input.prove)
          ? { run, ...decision }
          : [],
      )
  }

  /** Another machine's review is only its word, and a fork has other models than its step names. */
  readonly #read = memoised((id: string): Past | undefined =>
    this.runs
      .readable([id])
      .filter((run) => isRunOf(REVIEW, run))
      .find(({ ending, foreign, parent }) => ending !== null && !foreign && !parent),
  )

  /** Null if the patches are over `maxBytes`, or git has pruned the older state. */
  #compare(from: string, to: string, maxBytes: number): Promise<Edits | null> {
    return collectEdits(this.present.subject.collector, { from, to }, maxBytes).catch((error: unknown) => {
      if (error instanceof Refusal) return null
      throw error
    })
  }

  /** The numbers that the user has seen: those of the latest review of these files from this start. */
  known(): Issue[] {
    const latest = this.#steps
      .filter(({ from }) => from === this.present.step.from)
      .slice(0, MOST_ROUTES)
      .values()
      .map(({ run }) => this.#read(run))
      .find((run) => run && !pathsOf(run.input.changes).isDisjointFrom(this.#paths))
    if (!latest) return []
    const own = reviewResult(latest).issues
    // What that review no longer listed is not open.
    const older = latest.input.known
      .filter(({ number }) => !own.some((issue) => issue.number === number))
      .map((issue) => mapClaims(issue, (claim) => ({ ...claim, standing: "fixed" })))
    return [...own, ...older]
      .sort((a, b) => b.number - a.number)
      .slice(0, MOST_KNOWN)
      .map((issue) => mapClaims(issue, ({ check: _, ...claim }) => claim))
  }

  /** If some reviewers failed in the last review of this very step, only they are asked again. */
  async answered(): Promise<Recalled["answered"]> {
    const { from, to } = this.present.step
    const last = this.#steps.find((step) => step.from === from && step.to === to)
    const run = last?.isWhole === false ? this.#read(last.run) : undefined
    if (!run || run.input.later || !(await this.#stillHolds(run))) return undefined
    const seats = reviewResult(run).readers
    const claims = decisionsOf(run, "placed").flatMap((placed) => placed.claims)
    const findings = claims.filter(({ seat }) => seats.includes(seat)).map((claim) => v.parse(Raised, claim))
    return { review: run.id, seats, findings }
  }

  /** It passed over a file that is reviewed now. A notebook's outputs are never read, so they do not count. */
  #skipsAFile({ changes, leftOut }: Pick<Edits, "changes" | "leftOut">): boolean {
    const read = pathsOf(changes)
    return leftOut.some(({ path, gap }) => this.#paths.has(path) && !read.has(path) && (gap || !isNotebookName(path)))
  }

  async #stillHolds({ input }: Past): Promise<boolean> {
    const isSameFiles = Bun.deepEquals(pathsOf(input.changes), this.#paths)
    const rules = isSameFiles ? this.present.input.rules : await this.present.rulesFor(input.changes)
    return rules === input.rules && !this.#skipsAFile(input)
  }

  #way(): Way {
    const { input, step, subject } = this.present
    const { commits } = subject.target
    const { context, catalog } = this.environment
    const models = input.seats.flatMap((seat) => seat.models.map(({ id }) => id))
    // A reviewer that cannot read the project would not see how an edit fits the rest of the change.
    const canRead =
      input.tools !== "never" && catalog.models.every(({ id, usesTools }) => usesTools || !models.includes(id))
    const log = ["log", "--first-parent", "--no-show-signature", "--format=%T", `-n${MOST_COMMITS}`, ...commits, "--"]
    const wholeBytes = input.changes.reduce((sum, { patch }) => sum + Buffer.byteLength(patch), 0)
    return {
      ...step,
      commitTrees: async () =>
        commits.length ? ((await git(context.project.root, log)).match(/\w+/g) ?? []).reverse() : [],
      compare: (from, to, maxBytes) => this.#compare(from, to, maxBytes),
      mostEditBytes: canRead ? wholeBytes + SPARE_BYTES : 0,
      mostSteps: canRead && subject.scope.length === 0 ? MOST_COMMITS : 1,
    }
  }

  async #follow({ steps, edits }: Route, runs: readonly Past[]): Promise<Later | undefined> {
    const { input, step } = this.present
    const code = new ReviewedCode(this.environment.workspaces, input)
    const carried: Issue[] = []
    const edited = new Set<string>()
    let editsAgain = false
    // One step may delete a file that a later one brings back under another name.
    const presentName = (path: string): string => input.changes.find(({ oldPath }) => oldPath === path)?.path ?? path
    const noteEdits = (files: readonly ChangedFile[]): void => {
      const names = [...pathsOf(files)].map(presentName)
      editsAgain ||= names.some((name) => edited.has(name))
      for (const name of names) edited.add(name)
    }
    for (const [index, run] of runs.entries()) {
      const { changes } = run.input
      const { issues } = reviewResult(run)
      noteEdits(changes)
      if (issues.length === 0) continue
      const since =
        index === runs.length - 1 ? edits : await this.#compare(steps[index]?.to ?? "", step.to, LIMITS.reviewBytes)
      if (!since) return undefined
      const earlier = { issues, changes, edits: since.changes, mayBeOlder: editsAgain }
      carried.push(...(await carryIssues(earlier, input, code)))
    }
    noteEdits(edits.changes)
    if (carried.flatMap(groupForRecheck).length > MOST_CHECKS) return undefined
    return { reviews: runs.map(({ id }) => id), delta: edits.changes, editsAgain, carried }
  }

  async later(): Promise<Pick<Recalled, "later" | "masksProviderKey">> {
    const way = this.#way()
    let steps = this.#steps.filter(({ isWhole }) => isWhole)
    for (let tries = 0; tries < MOST_ROUTES; tries++) {
      const route = await findRoute(steps, way)
      if (!route) return {}
      const runs: Past[] = []
      for (const step of route.steps) {
        const run = this.#read(step.run)
        if (!run || !(await this.#stillHolds(run))) break
        runs.push(run)
      }
      const isOtherChange = pathsOf(runs.flatMap(({ input }) => input.changes)).isDisjointFrom(this.#paths)
      const unusable =
        route.steps[runs.length] ?? (isOtherChange || this.#skipsAFile(route.edits) ? route.steps.at(-1) : undefined)
      const masksProviderKey = runs.some(({ input }) => input.masksProviderKey)
      if (!unusable) return { later: await this.#follow(route, runs), masksProviderKey }
      steps = steps.filter((step) => step !== unusable)
    }
    return {}
  }
}

/** With `isFull` a review takes over only the findings' numbers. */
export async function recall(environment: RunEnvironment, present: Present, isFull: boolean): Promise<Recalled> {
  using runs = new RunStore(environment.context.project.root, environment.protocols)
  const memory = new Memory(runs, environment, present)
  const known = memory.known()
  if (isFull) return { known }
  const answered = await memory.answered()
  return answered ? { known, answered } : { known, ...(await memory.later()) }
}
