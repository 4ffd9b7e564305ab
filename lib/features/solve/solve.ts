import { allEnded, type Run, SharedQuorum } from "../../engine/index.ts"
import type { Ending } from "../../log/events.ts"
import type { Workspaces } from "../../workspace/workspaces.ts"
import { Original } from "./files/original.ts"
import { type Assignment, implement, type Workshop } from "./implement.ts"
import { choose, ruleOnChangedTests } from "./judge.ts"
import { showFailures } from "./prompts.ts"
import type { Result, Row, Solve, SolveInput } from "./schema.ts"
import { Halves } from "./testing/halves.ts"
import type { Tested } from "./testing/table.ts"
import { describeColumns, findFinalStatus, findLeaders, testAcross, testAlone } from "./testing/table.ts"
import { Trials } from "./testing/trials.ts"

export const TRIES = 2

interface Round {
  result: Result
  tested: Tested[]
}

async function holdRound(
  workshop: Workshop,
  trials: Trials,
  round: number,
  assignments: Assignment[],
  absent: Row[],
): Promise<Round> {
  const { run, input } = workshop
  const quorum = new SharedQuorum(assignments.length)
  // Each candidate is tested as soon as it is there, while the slower models still work.
  const handedIn = await allEnded(
    assignments.map(async (assignment): Promise<Tested | Row> => {
      const candidate = await implement(workshop, assignment, quorum)
      if (typeof candidate !== "string") return testAlone(trials, input, await trials.survey(candidate))
      return {
        seat: assignment.seat.name,
        turn: candidate,
        status: "no_answer",
        survey: null,
        original: null,
        cells: [],
      }
    }),
  )
  const tested = handedIn.filter((each) => "row" in each)
  const unsorted = [...handedIn.map((each) => ("row" in each ? each.row : each)), ...absent]
  const rows = input.seats.flatMap(({ name }) => unsorted.filter(({ seat }) => seat === name))

  const hearing = { run, input, round }
  await ruleOnChangedTests(hearing, await testAcross(trials, input, tested))
  const columns = await describeColumns(trials, input, tested)
  for (const row of rows) row.status = findFinalStatus(input, row, columns)
  const leaders = findLeaders({ rows, columns })
  const choice = await choose(
    hearing,
    tested.filter(({ row }) => leaders.includes(row)),
    columns,
  )
  if (!choice.winner) for (const row of leaders) row.status = choice.by === "judge" ? "rejected" : "unconfirmed"
  const result = await run.step(`result/${round}`, () => ({ kind: "result", round, rows, columns, ...choice }))
  return { result, tested }
}

export async function solve(run: Run<Solve>, input: SolveInput, workspaces: Workspaces): Promise<Ending> {
  const original = await Original.open(workspaces.root, input.tree)
  const workshop = { run, input, original, guard: workspaces.guard }
  const trials = new Trials(run, input, workspaces, await Halves.open(original, input.command))
  let assignments: Assignment[] = input.seats.map((seat) => ({ seat, round: 1 }))
  let absent: Row[] = []
  for (let round = 1; round <= TRIES; round++) {
    const { result, tested } = await holdRound(workshop, trials, round, assignments, absent)
    const winner = result.rows.find(({ seat }) => seat === result.winner)
    if (winner) return { outcome: "solved", stop: "solved", result: winner.turn }
    absent = result.rows.filter(({ status }) => status === "no_answer")
    assignments = input.seats.flatMap((seat) => {
      const candidate = tested.find((each) => each.seat === seat.name)
      const failures = candidate ? showFailures(input, candidate.row, candidate.leftOut, result.reason) : []
      return candidate ? [{ seat, round: round + 1, earlier: { candidate, failures } }] : []
    })
  }
  return { outcome: "unsolved", stop: "unsolved", result: null }
}
