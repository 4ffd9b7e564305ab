import type { RunState } from "../log/fold.ts"
import { type Block, section } from "./blocks.ts"
import { pollsOf, tallyTable } from "./discussion.ts"
import { resultBlocks } from "./result.ts"
import { revisionBlocks } from "./revisions.ts"
import { timelineBlocks, titleBlocks } from "./sections.ts"
import { byModel, bySeat, totalsTable } from "./stats.ts"

export function statsBlocks(state: RunState): Block[] {
  return section("Stats", totalsTable("Seat", bySeat(state)), totalsTable("Model", byModel(state)))
}

/** A whole run as a document. */
export function reportBlocks(state: RunState): Block[] {
  return [
    ...titleBlocks(state),
    ...resultBlocks(state),
    ...statsBlocks(state),
    ...section(
      "Tally by round",
      tallyTable(pollsOf(state), ({ round }) => `Round ${round}`),
    ),
    ...revisionBlocks(state),
    ...timelineBlocks(state),
  ]
}
