import type { RunState } from "../log/fold.ts"
import { type Block, section } from "./blocks.ts"
import { pollsOf, tallyTable } from "./discussion.ts"
import { resultBlocks } from "./result.ts"
import { revisionBlocks } from "./revisions.ts"
import { statsBlocks, timelineBlocks, titleBlocks } from "./sections.ts"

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
