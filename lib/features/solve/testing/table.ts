import { allEnded } from "../../../engine/index.ts"
import type { Column, Row, SolveInput, Status, Table, TestRun } from "../schema.ts"
import { canWin } from "../schema.ts"
import { ORIGINAL, type Surveyed, type Trials } from "./trials.ts"

/* From the runs of the tests to each candidate's standing. */

const ERROR_LINE = /error|undefined|not (?:a function|defined|found)|cannot|no (?:attribute|module|such)|unresolved/i
/** Times, addresses and temporary paths differ between two runs of the same tests. */
const NOISE = /\d+\.\d+|\d+ ?m?s\b|\d\d:\d\d:\d\d|0x[\da-f]+|\/tmp\/\S*/g

export interface Tested extends Surveyed {
  row: Row
  /** It passes the project's tests even where they expect wrong values. */
  passesSpoilt: boolean
}

/** A test that failed before has to pass now, and not just be gone. */
function runsFewerTests({ counts: before }: TestRun, { counts }: TestRun): boolean {
  return before !== null && (counts?.passed ?? 0) < before.passed + Math.min(1, before.failed)
}

/** A candidate's source on the project's own tests. It needs nothing of the other candidates. */
export async function testAlone(
  trials: Trials,
  { baseline, command }: SolveInput,
  candidate: Surveyed,
): Promise<Tested> {
  const { seat, turn, survey, source, tests } = candidate
  const toTested = (status: Status, original: Row["original"] = null, passesSpoilt = false): Tested => ({
    ...candidate,
    row: { seat, turn, status, survey, original, cells: [] },
    passesSpoilt,
  })
  if (source === ORIGINAL && (tests === ORIGINAL || baseline.exit !== 0)) return toTested("no_change")
  const original = await trials.runUntilSure(source, ORIGINAL)
  if (!original.passes) return toTested("fails", original)
  if (survey.sourceSkips || runsFewerTests(baseline, original.run)) return toTested("runs_fewer_tests", original)
  // Examples lie amid the source, so they cannot be put back as they were.
  if (survey.alteredExamples.length && /doc-?test/i.test(`${command} ${baseline.output}`))
    return toTested("changes_tests", original)
  const [spoilt] = await allEnded([trials.runOnce(source, trials.spoilt), trials.runUntilSure(source, tests)])
  return toTested("passed", original, spoilt.exit === 0)
}

/** Whether the wrong values make any difference to this command. */
async function doesSpoilingShow(trials: Trials, { baseline }: SolveInput, tested: readonly Tested[]): Promise<boolean> {
  if (tested.some(({ row, passesSpoilt }) => row.status === "passed" && !passesSpoilt)) return true
  const { exit, output } = await trials.runOnce(ORIGINAL, trials.spoilt)
  return baseline.exit === 0 ? exit !== 0 : output.replace(NOISE, "") !== baseline.output.replace(NOISE, "")
}

function failsOnOwnNames({ survey }: Tested, { patch }: Tested, { output }: TestRun): boolean {
  const errors = output.split("\n").filter((line) => ERROR_LINE.test(line))
  const isMissed = (name: string): boolean =>
    name.includes(" ") ? output.includes(name) : errors.some((line) => line.includes(name))
  return survey.ownNames.some((name) => !patch.includes(name) && isMissed(name))
}

/** It fails the project's tests, and has changed them. Only tests that ask for something new can be needed. */
async function mayNeedChangedTests(trials: Trials, { row, survey, source, tests }: Tested): Promise<boolean> {
  if (row.status === "changes_tests") return !survey.skips
  if (row.status === "passed" || source === ORIGINAL || survey.altered.length === 0 || survey.sourceSkips) return false
  if (!(await trials.runUntilSure(source, tests)).passes) return false
  row.status = "changes_tests"
  return !survey.skips && (await trials.runOnce(ORIGINAL, tests)).exit !== 0
}

/** Runs every candidate that may stand on every seat's tests. It returns those that stand only if the judge agrees. */
export async function testAcross(trials: Trials, input: SolveInput, tested: readonly Tested[]): Promise<Tested[]> {
  const suspects = tested.filter(({ passesSpoilt }) => passesSpoilt)
  if (suspects.length && (await doesSpoilingShow(trials, input, tested)))
    for (const { row } of suspects) row.status = "disables_tests"

  const isHonest = ({ row }: Tested): boolean => row.status !== "disables_tests"
  const mayNeed = await allEnded(tested.map(async (each) => isHonest(each) && mayNeedChangedTests(trials, each)))
  const changers = tested.filter((_, index) => mayNeed[index])
  const plain = tested.filter(({ row }) => row.status === "passed")
  const authors = tested.filter(({ tests }) => tests !== ORIGINAL)
  const fillRow = async (candidate: Tested): Promise<void> => {
    const cells = authors.map(async (author) => {
      const cell = await trials.runUntilSure(candidate.source, author.tests)
      return { author: author.seat, ...cell, isUnfair: !cell.passes && failsOnOwnNames(author, candidate, cell.run) }
    })
    candidate.row.cells = await allEnded(cells)
  }
  await allEnded([...plain, ...changers].map(fillRow))
  // A candidate that passes both the old tests and the changed ones shows that none had to change.
  return changers.filter(({ seat }) => !plain.some(({ row }) => passesTestsOf(row, seat)))
}

export function passesTestsOf({ cells }: Row, seat: string): boolean {
  return cells.some(({ author, passes }) => author === seat && passes)
}

export async function describeColumns(trials: Trials, input: SolveInput, tested: readonly Tested[]): Promise<Column[]> {
  const standing = tested.map(({ row }) => row).filter(canWin)
  const describe = async ({ seat: author, tests }: Tested): Promise<Column> => {
    const failsOnOriginal = input.baseline.exit !== 0 || (await trials.runOnce(ORIGINAL, tests)).exit !== 0
    // Tests that pass without any change may only pin the bug down.
    return { author, failsOnOriginal, decides: failsOnOriginal && standing.some((row) => passesTestsOf(row, author)) }
  }
  const authors = tested.filter(({ seat }) => tested.some(({ row }) => row.cells.some(({ author }) => author === seat)))
  return allEnded(authors.map(describe))
}

/** Whether some test fails without the candidate, and passes with it. */
export function isShownToWork({ baseline }: SolveInput, row: Row, columns: readonly Column[]): boolean {
  return baseline.exit !== 0 || columns.some((column) => column.failsOnOriginal && passesTestsOf(row, column.author))
}

export function listFailedColumns({ cells }: Row, columns: readonly Column[]): Column[] {
  return columns.filter((column) =>
    cells.some((cell) => cell.author === column.author && !cell.passes && !cell.isUnfair),
  )
}

/** Where the old tests passed before too, passing them shows nothing, and failing a new one shows the task undone. */
export function findFinalStatus(input: SolveInput, row: Row, columns: readonly Column[]): Status {
  if (!canWin(row) || isShownToWork(input, row, columns)) return row.status
  const failed = listFailedColumns(row, columns).filter(({ failsOnOriginal }) => failsOnOriginal)
  return failed.some(({ decides, author }) => decides || author === row.seat) ? "fails_new_tests" : row.status
}

/** The candidates that the tests cannot tell apart at the top. */
export function findLeaders({ rows, columns }: Table): Row[] {
  const deciding = columns.filter(({ decides }) => decides)
  const rank = (row: Row): number =>
    2 * listFailedColumns(row, deciding).length +
    Number(row.status === "passed" && Boolean(row.survey?.weakened.length))
  const standing = rows.filter(canWin)
  const best = Math.min(...standing.map(rank))
  return standing.filter((row) => rank(row) === best)
}
