import type { Block } from "./blocks.ts"
import { closingBlocks, outcomeBlocks } from "./result.ts"
import { materialBlocks, statsBlocks, timelineBlocks, titleBlocks } from "./sections.ts"
import type { ViewedRun } from "./view.ts"

/** A result for a reader who did not start the run. */
export function titledResult(state: ViewedRun): Block[] {
  return [...titleBlocks(state), ...outcomeBlocks(state), ...materialBlocks(state), ...closingBlocks(state)]
}

/** What a report has between the result and the timeline. */
export function backgroundBlocks(state: ViewedRun): Block[] {
  return [...(state.protocol.details?.(state) ?? []), ...materialBlocks(state), ...closingBlocks(state)]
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
