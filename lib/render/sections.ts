import { oneLine, timestamp } from "../base/text.ts"
import { type Block, bullets, heading, line, prose, section } from "./blocks.ts"
import { statusText } from "./result.ts"
import { entryBlocks, timeline } from "./timeline.ts"
import { byModel, bySeat, totalsTable } from "./totals.ts"
import type { ViewedRun } from "./view.ts"
import { kindOf } from "./view.ts"

const TITLE_CHARS = 120

export function captionOf(state: ViewedRun): string {
  return [kindOf(state), statusText(state), timestamp(state.createdAt), `run ${state.id}`].join(" · ")
}

export function titleBlocks(state: ViewedRun): Block[] {
  const { topic, context, files, images = [] } = state.input
  const title = oneLine(topic, TITLE_CHARS)
  return [
    heading(1, title),
    line(captionOf(state)),
    ...(title === topic ? [] : [prose(topic)]),
    ...section(
      "Materials",
      ...(context ? [prose(context)] : []),
      bullets([...files.map(({ path }) => `File: ${path}`), ...images.map(({ name }) => `Image: ${name}`)]),
    ),
  ]
}

export function timelineBlocks(state: ViewedRun): Block[] {
  return section("Timeline", ...timeline(state).flatMap(entryBlocks))
}

export function statsBlocks(state: ViewedRun): Block[] {
  return section("Stats", totalsTable("Seat", bySeat(state)), totalsTable("Model", byModel(state)))
}
