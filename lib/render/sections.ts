import { duration, oneLine, timestamp } from "../base/text.ts"
import { type Block, bullets, heading, line, prose, section, table } from "./blocks.ts"
import { commandBlocks } from "./commands.ts"
import { listPausingTurns } from "./failures.ts"
import { closingBlocks, outcomeBlocks, statusText } from "./result.ts"
import { entryBlocks, timeline } from "./timeline.ts"
import { byModel, bySeat, cost, failedTurns, type Totals } from "./totals.ts"
import { kindOf, type ViewedRun } from "./view.ts"

const TITLE_CHARS = 120

export function captionOf(state: ViewedRun): string {
  return [kindOf(state), statusText(state), timestamp(state.createdAt), `run ${state.id}`].join(" · ")
}

export function titleBlocks(state: ViewedRun): Block[] {
  return [heading(1, oneLine(state.input.topic, TITLE_CHARS)), line(captionOf(state))]
}

/** What the user gave. It may be long, so it stands after the result. */
export function materialBlocks({ input: { topic, context, files, images = [] } }: ViewedRun): Block[] {
  return section(
    "Materials",
    ...(oneLine(topic, TITLE_CHARS) === topic ? [] : [prose(topic)]),
    ...(context ? [prose(context)] : []),
    bullets([...files.map(({ path }) => `File: ${path}`), ...images.map(({ name }) => `Image: ${name}`)]),
  )
}

export function timelineBlocks(state: ViewedRun): Block[] {
  return section("Timeline", ...timeline(state).flatMap(entryBlocks))
}

const SPENDING = ["Failed requests", "Tokens in", "Tokens out", "Time", "Cost"]

function spendingCells(totals: Totals): (string | number)[] {
  return [totals.errors, totals.input, totals.output, duration(totals.ms), cost(totals)]
}

export function statsBlocks(state: ViewedRun): Block[] {
  const failed = [...failedTurns(state), ...listPausingTurns(state)]
  const countFailed = (name: string): number => failed.filter(({ seat }) => seat === name).length
  const seats = bySeat(state).map((row) => [row.name, row.answers, countFailed(row.name), ...spendingCells(row)])
  const models = byModel(state).map((row) => [row.name, row.answers, ...spendingCells(row)])
  const note = "One turn may take several requests, or none if its model is already known to be down."
  return section(
    "Stats",
    table(["Seat", "Answers", "Failed turns", ...SPENDING], seats),
    table(["Model", "Answers", ...SPENDING], models),
    ...(failed.length ? [line(note)] : []),
  )
}

/** A result for a reader who did not start the run. */
export function titledResult(state: ViewedRun): Block[] {
  return [...titleBlocks(state), ...outcomeBlocks(state), ...materialBlocks(state), ...closingBlocks(state)]
}

/** What a report has between the result and the timeline. */
export function backgroundBlocks(state: ViewedRun): Block[] {
  return [
    ...(state.protocol.details?.(state) ?? []),
    ...commandBlocks(state),
    ...materialBlocks(state),
    ...closingBlocks(state),
  ]
}

/** A whole run as a document. */
export function reportBlocks(state: ViewedRun): Block[] {
  return [
    ...titleBlocks(state),
    ...outcomeBlocks(state),
    ...backgroundBlocks(state),
    ...timelineBlocks(state),
    ...statsBlocks(state),
  ]
}
