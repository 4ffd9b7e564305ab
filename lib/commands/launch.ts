import type { LoadedRun } from "../engine/protocol.ts"
import { EXIT } from "../engine/protocol.ts"
import type { RunResult, StartedRun } from "../engine/start.ts"
import { line } from "../render/blocks.ts"
import { fitToTool } from "../render/fit.ts"
import { summaryJson } from "../render/json.ts"
import { toChat } from "../render/markdown.ts"
import { resultBlocks } from "../render/result.ts"
import { timelineBlocks, titleBlocks } from "../render/sections.ts"
import type { Context, Reply } from "./context.ts"
import { showInPane } from "./pane.ts"

/* From a run to what its command replies. */

interface Detail {
  verbose?: boolean | undefined
  titled?: boolean
}

/** A run's result, in the size that its caller can take. */
export function replyFor({ state, remarks }: RunResult, { caller }: Context, { verbose, titled }: Detail = {}): Reply {
  const result = [
    ...(titled ? titleBlocks(state) : []),
    ...resultBlocks(state, !titled && !verbose),
    ...remarks.map(line),
  ]
  const transcript = verbose ? timelineBlocks(state) : []
  const text =
    caller === "tool" ? fitToTool(result, transcript, `moot export ${state.id}`) : toChat([...result, ...transcript])
  return { text, json: () => summaryJson(state) }
}

export function exitCodeOf(state: LoadedRun): number {
  return state.ending ? (state.protocol.exitCode?.(state) ?? EXIT.ok) : EXIT.incomplete
}

/** Waits until a run has finished or paused. */
export async function replyWhenDone(
  { state, result }: StartedRun,
  context: Context,
  verbose?: boolean,
): Promise<Reply> {
  if (!context.detached) showInPane(context, state)
  const detail = { verbose: verbose ?? context.settings.loadOrDefaults(state.protocol.settings).verbose }
  return { ...replyFor(await result, context, detail), exit: exitCodeOf(state) }
}
