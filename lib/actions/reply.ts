import type { RunState } from "../log/fold.ts"
import { fitted } from "../views/fit.ts"
import { summaryJson } from "../views/json.ts"
import { toChat } from "../views/markdown.ts"
import { resultBlocks } from "../views/result.ts"
import { timelineBlocks, titleBlocks } from "../views/sections.ts"
import type { Context, Reply } from "./action.ts"

interface Detail {
  verbose?: boolean | undefined
  titled?: boolean
}

/** A run's result, in the size that its caller can take. */
export function resultReply(state: RunState, { caller }: Context, { verbose, titled }: Detail = {}): Reply {
  const result = [...(titled ? titleBlocks(state) : []), ...resultBlocks(state, !titled && !verbose)]
  const transcript = verbose ? timelineBlocks(state) : []
  const text =
    caller === "tool" ? fitted(result, transcript, `moot export ${state.id}`) : toChat([...result, ...transcript])
  return { text, json: () => summaryJson(state) }
}
