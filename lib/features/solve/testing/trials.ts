import { availableParallelism } from "node:os"
import pLimit from "p-limit"
import { once } from "../../../base/memoised.ts"
import { messageOf } from "../../../base/refusal.ts"
import { hashOf } from "../../../base/text.ts"
import { materials, type Run } from "../../../engine/index.ts"
import { writeToCopy } from "../../../workspace/sandbox/transfer.ts"
import type { Workspaces } from "../../../workspace/workspaces.ts"
import type { Files } from "../files/original.ts"
import type { Candidate, Cell, Solve, SolveInput, Survey, TestRun } from "../schema.ts"
import { runTests } from "./command.ts"
import type { Halves } from "./halves.ts"
import { sampleTests, spoilTests } from "./spoil.ts"
import { surveyPatch } from "./survey.ts"

/** The source or the tests that a trial is made of. `id` names the content. */
export interface Half {
  id: string
  load(): Promise<Files>
}

export interface Surveyed extends Candidate {
  survey: Survey
  source: Half
  tests: Half
}

export const ORIGINAL: Half = { id: "", load: async () => new Map() }

/** Runs the test command in fresh copies. Each run is a step, and equal files are run once. */
export class Trials {
  readonly #inTurn = pLimit(Math.max(2, availableParallelism() >> 1))
  readonly #runs = new Map<string, Promise<TestRun>>()
  readonly #sample = once(() => sampleTests(this.halves, this.input))
  /** The project's tests, with some expected values made wrong. */
  readonly spoilt: Half = { id: "spoilt", load: once(async () => spoilTests(this.halves, await this.#sample())) }

  constructor(
    private readonly run: Run<Solve>,
    private readonly input: SolveInput,
    private readonly workspaces: Workspaces,
    private readonly halves: Halves,
  ) {}

  readonly #surveys = new Map<string, Promise<Survey>>()

  async survey(candidate: Candidate): Promise<Surveyed> {
    const { halves, input, workspaces } = this
    const load = once(() => halves.original.load(candidate.changes))
    const work = async (): Promise<Survey> => {
      const [files, sample] = await Promise.all([load(), this.#sample()])
      return surveyPatch(files, { halves, sample, task: materials(input).join(""), mask: workspaces.mask })
    }
    const key = hashOf(candidate.changes, 12)
    if (!this.#surveys.has(key)) this.#surveys.set(key, this.run.step(`survey/${key}`, work))
    const survey = await (this.#surveys.get(key) as Promise<Survey>)
    const halfOf = (id: string): Half => (id ? { id, load } : ORIGINAL)
    return { ...candidate, survey, source: halfOf(survey.sourceId), tests: halfOf(survey.testsId) }
  }

  runOnce(source: Half, tests: Half, nth = 1): Promise<TestRun> {
    const work = async (signal: AbortSignal) => {
      const files = await this.halves.combine(await source.load(), await tests.load())
      if (files.size === 0) return { kind: "trial" as const, ...this.input.baseline }
      return this.#inTurn(async () => {
        await using workspace = await this.workspaces.open(this.input.tree)
        const copy = await workspace.shell.copy()
        // One patch may have a file where the other has a folder.
        const clash = await writeToCopy(copy, files).catch(messageOf)
        if (clash) return { kind: "trial" as const, exit: 1, output: clash, counts: null }
        return { kind: "trial" as const, ...(await runTests(workspace, this.input.command, signal)) }
      })
    }
    const key = `${source.id || "original"}-${tests.id || "original"}-${nth}`
    const ran = this.#runs.get(key) ?? this.run.step(`trial/${key}`, work).then(({ kind: _, ...rest }) => rest)
    this.#runs.set(key, ran)
    return ran
  }

  /** A failure is run again. If that passes, a third run settles it. */
  async runUntilSure(source: Half, tests: Half): Promise<Cell> {
    const first = await this.runOnce(source, tests)
    const isFlaky = first.exit !== 0 && (await this.runOnce(source, tests, 2)).exit === 0
    const run = isFlaky ? await this.runOnce(source, tests, 3) : first
    return { passes: run.exit === 0, isFlaky, run }
  }
}
