import type { Block } from "./blocks.ts"
import { resultBlocks } from "./result.ts"
import { statsBlocks, timelineBlocks, titleBlocks } from "./sections.ts"
import type { ViewedRun } from "./view.ts"

/** A whole run as a document. */
export function reportBlocks(state: ViewedRun): Block[] {
  return [
    ...titleBlocks(state),
    ...resultBlocks(state),
    ...statsBlocks(state),
    ...(state.protocol.details?.(state) ?? []),
    ...timelineBlocks(state),
  ]
}
