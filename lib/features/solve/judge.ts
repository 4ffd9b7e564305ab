import { letterAt, shortName } from "../../base/names.ts"
import { clip, roomBeside } from "../../base/tokens.ts"
import type { Run, TurnRequest } from "../../engine/index.ts"
import { materials, request, tagged, turnsThatRead } from "../../engine/index.ts"
import { isKind } from "../../log/fold.ts"
import { transcribeCommand } from "../../render/commands.ts"
import { comparable, finalMarker } from "../../replies/markers.ts"
import { withoutSelfReference } from "../../replies/self-reference.ts"
import * as prompts from "./prompts.ts"
import type { Column, Result, Solve, SolveInput } from "./schema.ts"
import { isShownToWork, listFailedColumns, passesTestsOf, type Tested } from "./testing/table.ts"
import { describeCells, describeStatus } from "./words.ts"

/* The two things that tests cannot tell: whether a test had to change, and which of several passing patches is best. */

const finalPick = finalMarker(["PICK"])
const finalNeed = finalMarker(["NEEDED"])

export interface Hearing {
  run: Run<Solve>
  input: SolveInput
  round: number
}

function ask(input: SolveInput, id: string, prompt: string[], read: TurnRequest["read"]): TurnRequest {
  return request(input, input.judge, {
    id,
    phase: "verdict",
    round: null,
    role: "judge",
    access: "later",
    prompt,
    read,
    checksCitations: false,
  })
}

function showPatch(input: SolveInput, { patch }: Tested, among: number, letter?: string): string[] {
  const room = roomBeside(input.judge.window, materials(input)) * 0.7
  return tagged("patch", clip(patch.replaceAll("\r\n", "\n"), room / among), letter ? { letter } : {})
}

function readNeed(reply: string): Solve["reading"] | null {
  const isNeeded = finalNeed(reply, ({ value }) => ({ yes: true, no: false })[comparable(value)] ?? null)
  return typeof isNeeded === "boolean" ? { kind: "need", isNeeded } : null
}

/** Only a plain yes lets a candidate stand on changed tests. */
export async function ruleOnChangedTests({ run, input, round }: Hearing, changers: readonly Tested[]): Promise<void> {
  const requests = changers.map((candidate) => {
    const { seat, model, text, row } = candidate
    const failure = row.original ? transcribeCommand({ ...row.original.run, command: input.command }) : ""
    const prompt = [
      ...showPatch(input, candidate, 1),
      ...tagged("original-tests-with-the-patch", failure),
      ...tagged("author-says", clip(withoutSelfReference(text, [model, shortName(model)]), 500)),
      prompts.NEED,
    ]
    return ask(input, seat, prompt, readNeed)
  })
  const results = await turnsThatRead(run, input, `need/${round}`, requests, { need: 0, ask: prompts.NEED_REPAIR })
  for (const [index, { row }] of changers.entries()) {
    const result = results[index]
    if (!result?.ok || !isKind(result.reading, "need")) continue
    row.ruling = result.text
    if (result.reading.isNeeded) row.status = "passed_with_changed_tests"
  }
}

function readPick(reply: string, letters: readonly string[]): Solve["reading"] | null {
  return finalPick(reply, ({ value }) => {
    const said = comparable(value)
      .replace(/^patch /, "")
      .toUpperCase()
    if (said === "NONE") return { kind: "pick" as const, letter: null }
    return letters.includes(said) ? { kind: "pick" as const, letter: said } : null
  })
}

function showTable(
  order: readonly Tested[],
  columns: readonly Column[],
  letterOf: (seat: string) => string | undefined,
): string[] {
  const titles = columns.map(({ author, decides, failsOnOriginal }) => {
    const letter = letterOf(author)
    return `${letter ? `tests of ${letter}` : "tests of a patch not shown"}${decides ? "" : failsOnOriginal ? " (no patch passes them)" : " (they pass without any patch)"}`
  })
  const rows = order.map(({ seat, row }) => [letterOf(seat), ...describeCells(row, columns), describeStatus(row)])
  const lines = [["patch", "original tests", ...titles, "result"], ...rows].map((cells) => cells.join(" | "))
  return tagged("test-results", lines.join("\n"), { note: "run by code" })
}

export type Choice = Pick<Result, "winner" | "by" | "reason">

const bySize = (a: Tested, b: Tested): number => a.survey.size - b.survey.size

/** Only a test that failed is worth fitting a patch to. */
function mayBeFitted({ baseline }: SolveInput, { survey }: Tested): boolean {
  return baseline.exit !== 0 && survey.repeatsTestValues
}

/** Without the judge's word, a patch that may be fitted to a test needs that of every other seat's tests. */
function pickSmallest(input: SolveInput, leaders: readonly Tested[]): Tested | undefined {
  const isConfirmed = ({ seat, row }: Tested): boolean => {
    const others = row.cells.filter(({ author, isUnfair }) => author !== seat && !isUnfair)
    return others.length > 0 && others.every(({ passes }) => passes)
  }
  const sorted = leaders.toSorted(bySize)
  return sorted.find((each) => !mayBeFitted(input, each)) ?? sorted.find(isConfirmed)
}

/** Patches with the same source count as one. A single one is still shown to the judge if the tests leave a doubt about it. */
export async function choose(
  { run, input, round }: Hearing,
  all: readonly Tested[],
  columns: readonly Column[],
): Promise<Choice> {
  const hasGoodTests = ({ seat, row }: Tested): boolean => passesTestsOf(row, seat)
  const bySource = Map.groupBy(all, ({ survey }) => survey.sourceId || survey.testsId)
  const leaders = [...bySource.values()].flatMap((same) => same.find(hasGoodTests) ?? same[0] ?? [])
  const isInDoubt = (each: Tested): boolean =>
    mayBeFitted(input, each) ||
    // What a patch can do to a test that lies among the sources, no test of its own or of another's has ruled out.
    !each.row.cells.some(({ passes }) => passes) ||
    !isShownToWork(input, each.row, columns) ||
    listFailedColumns(each.row, columns).length > 0
  if (leaders.length < 2 && !leaders.some(isInDoubt))
    return { winner: leaders[0]?.seat ?? null, by: "tests", reason: "" }

  const placeOf = ({ seat }: Tested): number => Bun.hash.xxHash32(seat, input.seed)
  const shuffled = leaders.toSorted((a, b) => placeOf(a) - placeOf(b))
  const letters = shuffled.map((_, index) => letterAt(index))
  const letterOf = (seat: string): string | undefined => letters[shuffled.findIndex((each) => each.seat === seat)]
  const orders = leaders.length > 1 ? [shuffled, shuffled.toReversed()] : [shuffled]
  const requests = orders.map((order, index) => {
    const patches = order.flatMap((each) => showPatch(input, each, order.length, letterOf(each.seat)))
    const prompt = [...patches, ...showTable(order, columns, letterOf), prompts.pick(letters)]
    return ask(input, String(index + 1), prompt, (reply) => readPick(reply, letters))
  })
  const results = await turnsThatRead(run, input, `pick/${round}`, requests, { need: 0, ask: prompts.PICK_REPAIR })
  const picks = results.flatMap((result) =>
    result.ok && isKind(result.reading, "pick") ? [{ letter: result.reading.letter, text: result.text }] : [],
  )
  if (picks.length < orders.length)
    return { winner: pickSmallest(input, leaders)?.seat ?? null, by: "failed_judge", reason: "" }

  const picked = leaders.filter(({ seat }) => picks.some(({ letter }) => letter === letterOf(seat)))
  const isSplit = new Set(picks.map(({ letter }) => letter)).size > 1
  const winner = (isSplit ? pickSmallest(input, picked) : picked[0])?.seat ?? null
  const said = picks.find(({ letter }) => letter === (winner && letterOf(winner)))?.text ?? ""
  const key = shuffled.map(({ seat }) => `${letterOf(seat)} is the patch of ${seat}`).join(", ")
  return {
    winner,
    by: isSplit ? "split_judge" : "judge",
    reason: winner && leaders.length > 1 ? `${said}\n\n(${key}.)` : said,
  }
}
