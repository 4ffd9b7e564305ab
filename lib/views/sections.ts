import type { RunState } from "../log/fold.ts"
import { type Block, bullets, heading, line, prose, section } from "./blocks.ts"
import { viewOf } from "./protocols.ts"
import { standingOf } from "./result.ts"
import { byModel, bySeat, totalsTable } from "./stats.ts"
import { oneLine, timestamp } from "./text.ts"
import { entryBlocks, timeline } from "./timeline.ts"

const TITLE_CHARS = 120

export function captionOf(state: RunState): string {
  return [viewOf(state).kind, standingOf(state), timestamp(state.createdAt), `run ${state.id}`].join(" · ")
}

export function titleBlocks(state: RunState): Block[] {
  const { topic, context, files } = state.input
  const title = oneLine(topic, TITLE_CHARS)
  return [
    heading(1, title),
    line(captionOf(state)),
    ...(title === topic ? [] : [prose(topic)]),
    ...section("Materials", ...(context ? [prose(context)] : []), bullets(files.map(({ path }) => `File: ${path}`))),
  ]
}

export function timelineBlocks(state: RunState): Block[] {
  return section("Timeline", ...timeline(state).flatMap(entryBlocks))
}

export function statsBlocks(state: RunState): Block[] {
  return section("Stats", totalsTable("Seat", bySeat(state)), totalsTable("Model", byModel(state)))
}
