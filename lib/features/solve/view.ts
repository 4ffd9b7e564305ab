import { firstFew, plural } from "../../base/text.ts"
import { clip } from "../../base/tokens.ts"
import { isKind, type RunState } from "../../log/fold.ts"
import { type Block, bullets, code, heading, line, linkTo, prose, section, table } from "../../render/blocks.ts"
import { describeExit, transcribeCommand } from "../../render/commands.ts"
import { describeSeatModels } from "../../render/totals.ts"
import type { Lead, RunView } from "../../render/view.ts"
import { followupHint } from "../followup/hint.ts"
import type { Result, Row, Solve } from "./schema.ts"
import { canWin, dropsOwnTests, failsOwnTests, findCandidate, findResult } from "./schema.ts"
import { isShownToWork, listFailedColumns } from "./testing/table.ts"
import { describeCell, describeCells, describeStatus, listChangedTests } from "./words.ts"

type State = RunState<Solve>

const BRIEF_PATCH_TOKENS = 1500

const numberOf = ({ rows }: Result, seat: string): number => rows.findIndex((row) => row.seat === seat) + 1
const findWinner = ({ rows, winner }: Result): Row | undefined => rows.find(({ seat }) => seat === winner)

function findModel(state: State, row: Row): string {
  return findCandidate(state, row)?.model ?? describeSeatModels(state, row.seat)
}

const CHOSEN_BY: Record<Result["by"], string> = {
  tests: "The tests chose it.",
  judge: "The tests did not settle it, so the judge chose, blind.",
  split_judge: "The judge chose differently in each order, so the smallest patch that it chose wins.",
  failed_judge: "The tests did not settle it and the judge failed, so the smallest patch wins.",
}

function listCautions({ input }: State, result: Result, winner: Row): string[] {
  const others = listFailedColumns(winner, result.columns).filter(({ author }) => author !== winner.seat)
  return [
    ...(winner.status === "passed" && !winner.survey?.weakened.length ? [] : [`It ${describeStatus(winner)}.`]),
    ...(isShownToWork(input, winner, result.columns) ? [] : ["No test fails without it."]),
    ...(failsOwnTests(winner)
      ? [`Its own tests fail on it${dropsOwnTests(winner) ? ", and will not be applied" : ""}.`]
      : []),
    ...(others.length
      ? [`It fails the tests of ${others.map(({ author }) => numberOf(result, author)).join(" and ")}.`]
      : []),
    ...([winner.original, ...winner.cells].some((cell) => cell?.isFlaky) ? ["Some of its runs were flaky."] : []),
  ]
}

function solveLead(state: State): Lead {
  const result = findResult(state) as Result
  const winner = findWinner(result)
  const passing = `${result.rows.filter(canWin).length} of ${plural(result.rows.length, "candidate")} passed${result.round > 1 ? " at the second try" : ""}.`
  if (!winner) {
    const next =
      state.input.baseline.exit === 0 ? [] : ["If tests fail for other reasons than this task, name fewer with --test."]
    return {
      title: "Unsolved",
      blocks: [line("No patch is a winner.")],
      firmness: [passing],
      next: [...next, followupHint(state)],
    }
  }
  const number = numberOf(result, winner.seat)
  return {
    title: `Winner: candidate ${number}`,
    conclusion: findCandidate(state, winner)?.text ?? "",
    firmness: [
      `It is by ${findModel(state, winner)}.`,
      passing,
      CHOSEN_BY[result.by],
      ...listCautions(state, result, winner),
    ],
    next: state.foreign ? [] : ["`moot apply` writes it into your files."],
  }
}

export function tableBlocks(state: State, result: Result): Block[] {
  const { command, baseline } = state.input
  const { rows, columns } = result
  const head = [
    "Candidate",
    "Original tests",
    ...columns.map(({ author }) => `Tests of ${numberOf(result, author)}`),
    "Lines",
    "Result",
  ]
  const body = rows.map((row, index) => [
    linkTo(`candidate-${index + 1}`, `${index + 1}. ${findModel(state, row)}`),
    ...describeCells(row, columns),
    row.survey?.size ?? "",
    row.seat === result.winner ? `wins; ${describeStatus(row)}` : describeStatus(row),
  ])
  const undecided = columns.flatMap(({ author, decides, failsOnOriginal }) =>
    decides || !failsOnOriginal ? [] : String(numberOf(result, author)),
  )
  const passing = columns.flatMap(({ author, failsOnOriginal }) =>
    failsOnOriginal ? [] : String(numberOf(result, author)),
  )
  const aboutRow = (row: Row, index: number): string[] => {
    const { leftOut = [], isFinished = true } = findCandidate(state, row) ?? {}
    return [
      ...(isFinished ? [] : [`Candidate ${index + 1} used up its steps, and was tested as it stood.`]),
      ...(leftOut.length ? [`Left out of candidate ${index + 1}: ${firstFew(leftOut, 3)}`] : []),
    ]
  }
  const remarks = [
    `The command was \`${command}\`. Before any change it ${baseline.exit === 0 ? "passed" : `failed (${describeExit(baseline.exit)})`}.`,
    ...(passing.length
      ? [`The tests of ${passing.join(" and ")} did not decide, since they pass without any change.`]
      : []),
    ...(undecided.length
      ? [`The tests of ${undecided.join(" and ")} did not decide, since no standing candidate passes them.`]
      : []),
    ...(rows.some(({ cells }) => cells.some(({ isUnfair }) => isUnfair))
      ? ["Tests do not apply where they fail on a name or a message that only their author has."]
      : []),
    ...rows.flatMap(aboutRow),
  ]
  return [table(head, body), bullets(remarks)]
}

function patchBlocks(state: State, row: Row, tokens = Number.POSITIVE_INFINITY): Block[] {
  const patch = findCandidate(state, row)?.patch.replaceAll("\r\n", "\n").trimEnd()
  return patch ? [code("diff", clip(patch, tokens))] : []
}

function solveBlocks(state: State, brief: boolean): Block[] {
  const result = findResult(state)
  if (!result) return []
  const winner = findWinner(result)
  const changers = result.rows.filter(({ status }) => status === "passed_with_changed_tests")
  const rulings = changers.flatMap((row) => [
    line(`Candidate ${numberOf(result, row.seat)} changes ${listChangedTests(row).join(", ")}. The judge:`),
    prose(row.ruling ?? ""),
  ])
  return [
    ...section("Tests", ...tableBlocks(state, result)),
    ...section("Why tests had to change", ...rulings),
    ...section("The judge", ...(result.reason ? [prose(result.reason)] : [])),
    ...section(
      "The winning patch",
      ...(winner ? patchBlocks(state, winner, brief ? BRIEF_PATCH_TOKENS : undefined) : []),
    ),
  ]
}

function candidateBlocks(state: State): Block[] {
  const result = findResult(state)
  const blocks = (result?.rows ?? []).flatMap((row, index) => {
    const runs = [
      ...(row.original ? [{ title: "the original tests", ...row.original }] : []),
      ...row.cells.map((cell) => ({ title: `the tests of ${cell.author}`, ...cell })),
    ]
    const failures = runs.flatMap(({ title, passes, run }) =>
      passes ? [] : [line(`With ${title}:`), code("", transcribeCommand({ ...run, command: state.input.command }))],
    )
    const said = findCandidate(state, row)?.text
    return [
      heading(3, `Candidate ${index + 1}, by ${findModel(state, row)}`, `candidate-${index + 1}`),
      ...(said ? [prose(said)] : []),
      ...patchBlocks(state, row),
      ...failures,
    ]
  })
  return section("The candidates", ...blocks)
}

function solveJson(state: State): object {
  const result = findResult(state)
  const winner = result && findWinner(result)
  const candidates = (result?.rows ?? []).map((row, index) => ({
    number: index + 1,
    model: findModel(state, row),
    passed: row.status === "passed",
    status: row.status,
    won: row === winner,
    original_tests: describeCell(row.original),
    tests_of: Object.fromEntries(
      row.cells.map((cell) => [result && numberOf(result, cell.author), describeCell(cell)]),
    ),
    changed_tests: listChangedTests(row),
    files: findCandidate(state, row)?.changes.map(({ path }) => path) ?? [],
    patch: findCandidate(state, row)?.patch ?? "",
  }))
  return {
    test: state.input.command,
    winner: winner ? findModel(state, winner) : null,
    chosen_by: winner ? result.by : null,
    candidates,
  }
}

export const solveView: RunView<Solve> = {
  kind: () => "solve",
  lead: solveLead,
  blocks: solveBlocks,
  details: candidateBlocks,
  json: solveJson,
  verdict(state) {
    const { title, conclusion, firmness } = solveLead(state)
    return [`${title}. ${firmness.join(" ")}`, conclusion].filter(Boolean).join("\n\n")
  },
  describeReading(reading) {
    if (isKind(reading, "pick")) return `picks ${reading.letter ?? "none"}`
    if (isKind(reading, "need")) return `the changed tests are ${reading.isNeeded ? "" : "not "}needed`
    return `${plural(reading.changes.length, "file")} changed${reading.isFinished ? "" : " so far"}`
  },
  describeDecision(decision) {
    if (decision.kind === "trial") return `Ran the tests: ${describeExit(decision.exit)}`
    return decision.kind === "result"
      ? decision.winner
        ? `The winner is ${decision.winner}`
        : "No candidate passes"
      : null
  },
}
