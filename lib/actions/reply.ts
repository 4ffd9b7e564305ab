import type { RunState } from "../log/fold.ts"
import { line } from "../views/blocks.ts"
import { fitted } from "../views/fit.ts"
import { summaryJson } from "../views/json.ts"
import { toChat } from "../views/markdown.ts"
import { resultBlocks } from "../views/result.ts"
import { timelineBlocks, titleBlocks } from "../views/sections.ts"
import type { Context, Reply } from "./action.ts"

interface Detail {
  verbose?: boolean | undefined
  titled?: boolean
  remarks?: string[]
}

/** A run's result, in the size that its caller can take. */
export function resultReply(
  state: RunState,
  { caller }: Context,
  { verbose, titled, remarks = [] }: Detail = {},
): Reply {
  const result = [
    ...(titled ? titleBlocks(state) : []),
    ...resultBlocks(state, !titled && !verbose),
    ...remarks.map(line),
  ]
  const transcript = verbose ? timelineBlocks(state) : []
  const text =
    caller === "tool" ? fitted(result, transcript, `moot export ${state.id}`) : toChat([...result, ...transcript])
  return { text, json: () => summaryJson(state) }
}
