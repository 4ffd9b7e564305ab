import * as v from "valibot"
import type { PayloadsOf } from "../../engine/index.ts"
import { Exit } from "../../log/events.ts"
import { decisionsOf, isKind, type RunState } from "../../log/fold.ts"
import { Count, inputFields } from "../../log/input.ts"

const GitId = v.pipe(v.string(), v.hexadecimal())

/** One run of the test command. `counts` are the tests that its output reports, if it does. */
const TestRun = v.object({
  exit: Exit,
  output: v.string(),
  counts: v.nullable(v.object({ passed: Count, failed: Count })),
})
export type TestRun = v.InferOutput<typeof TestRun>

const SolveInput = v.object({
  ...inputFields,
  /** The snapshot of the work tree that every seat starts from. */
  tree: GitId,
  command: v.string(),
  /** The command's run before any change. */
  baseline: TestRun,
  seed: Count,
})
export type SolveInput = v.InferOutput<typeof SolveInput>

/** The log must hold no credential, so the file's bytes are in git's store. A null `blob` deletes it. */
const FileChange = v.object({ path: v.string(), blob: v.nullable(GitId), isExecutable: v.boolean() })
export type FileChange = v.InferOutput<typeof FileChange>

/** Where a seat stands after a turn. */
const Progress = v.object({
  kind: v.literal("progress"),
  changes: v.array(FileChange),
  /** What it changed that a patch may not hold, each with the reason. */
  leftOut: v.array(v.string()),
  isFinished: v.boolean(),
  /** Its last steps, for its next turn. */
  steps: v.string(),
})
export type Progress = v.InferOutput<typeof Progress>

/** A null `letter` is the judge's word that no patch does the task. */
const Picked = v.object({ kind: v.literal("pick"), letter: v.nullable(v.string()) })
const Needed = v.object({ kind: v.literal("need"), isNeeded: v.boolean() })

/** What code reads off one patch. */
const Survey = v.object({
  kind: v.literal("survey"),
  /** Each half of the patch, named by its content. "" is no change. */
  sourceId: v.string(),
  testsId: v.string(),
  /** The lines that it adds or removes. */
  size: Count,
  /** The project's own tests that it changes, and any configuration of them. */
  altered: v.array(v.string()),
  /** Those of them that it deletes, skips, or takes an assertion out of. */
  weakened: v.array(v.string()),
  skips: v.boolean(),
  configures: v.boolean(),
  /** The source files in whose documentation it changes an example that may be run as a test. */
  alteredExamples: v.array(v.string()),
  /** Its source calls on the test runner to skip. */
  sourceSkips: v.boolean(),
  /** Names and messages that its tests use, and that only its own source has. */
  ownNames: v.array(v.string()),
  /** Its source spells out all the values of one of the project's tests. */
  repeatsTestValues: v.boolean(),
})
export type Survey = v.InferOutput<typeof Survey>

const Trial = v.object({ kind: v.literal("trial"), ...TestRun.entries })

/** A flaky one goes by two runs of three. `run` is one that went that way. */
const Cell = v.object({ passes: v.boolean(), isFlaky: v.boolean(), run: TestRun })
export type Cell = v.InferOutput<typeof Cell>

export const STATUSES = [
  "passed",
  "passed_with_changed_tests",
  "no_answer",
  "no_change",
  "fails",
  "runs_fewer_tests",
  "disables_tests",
  "changes_tests",
  "fails_new_tests",
  "rejected",
  "unconfirmed",
] as const
export type Status = (typeof STATUSES)[number]

/** One candidate's row of the table. */
const Row = v.object({
  seat: v.string(),
  /** The key of its last turn. */
  turn: v.string(),
  status: v.picklist(STATUSES),
  survey: v.nullable(Survey),
  original: v.nullable(Cell),
  /** Its runs with each seat's tests. One that `isUnfair` failed on that seat's own names. */
  cells: v.array(v.object({ author: v.string(), ...Cell.entries, isUnfair: v.boolean() })),
  /** The judge's words on the tests that it changes. */
  ruling: v.optional(v.string()),
})
export type Row = v.InferOutput<typeof Row>

/** One seat's tests. They decide only if they fail without any change, and a candidate that stands passes them. */
const Column = v.object({ author: v.string(), failsOnOriginal: v.boolean(), decides: v.boolean() })
export type Column = v.InferOutput<typeof Column>

const Result = v.object({
  kind: v.literal("result"),
  round: Count,
  rows: v.array(Row),
  columns: v.array(Column),
  winner: v.nullable(v.string()),
  /** In the last two the smallest patch won: the judge picked another in each order, or gave no answer. */
  by: v.picklist(["tests", "judge", "split_judge", "failed_judge"]),
  reason: v.string(),
})
export type Result = v.InferOutput<typeof Result>
export type Table = Pick<Result, "rows" | "columns">

export const SOLVE = {
  name: "solve",
  input: SolveInput,
  reading: v.variant("kind", [Progress, Picked, Needed]),
  decision: v.variant("kind", [Survey, Trial, Result]),
}
export type Solve = PayloadsOf<typeof SOLVE>

/** What a seat has handed in. */
export interface Candidate extends Progress {
  seat: string
  turn: string
  model: string
  text: string
  /** As a unified diff, masked. */
  patch: string
}

export function findCandidate(
  { turns }: RunState<Solve>,
  { seat, turn }: Pick<Row, "seat" | "turn">,
): Candidate | null {
  const outcome = turns.get(turn)?.outcome
  if (!outcome?.ok || !isKind(outcome.reading, "progress")) return null
  return { ...outcome.reading, seat, turn, model: outcome.model.id, text: outcome.text, patch: outcome.patch ?? "" }
}

export const findResult = (state: RunState<Solve>): Result | undefined => decisionsOf(state, "result").at(-1)

export const canWin = ({ status }: Row): boolean => status === "passed" || status === "passed_with_changed_tests"

export function failsOwnTests({ seat, cells }: Row): boolean {
  return cells.some(({ author, passes }) => author === seat && !passes)
}

/** They would leave the user's suite failing. Configuration may belong to the mend, so a patch with any stays whole. */
export const dropsOwnTests = (row: Row): boolean => canWin(row) && failsOwnTests(row) && !row.survey?.configures
