import { oneLine } from "../base/text.ts"
import type { LoadedRun, Protocol, RunEnvironment, RunResult, StartedRun, StartOptions } from "../engine/index.ts"
import { startRun } from "../engine/index.ts"
import type { Payloads } from "../log/fold.ts"
import { line } from "../render/blocks.ts"
import { fitToTool } from "../render/fit.ts"
import { summaryJson } from "../render/json.ts"
import { toChat } from "../render/markdown.ts"
import { closingBlocks, outcomeBlocks } from "../render/result.ts"
import { timelineBlocks, titledResult } from "../render/sections.ts"
import type { Context, Reply } from "./command.ts"
import { EXIT } from "./command.ts"
import { dryRun, type Intent } from "./dry-run.ts"
import { schedulePane } from "./pane.ts"

/* From a run to what its command replies. */

interface Detail {
  verbose?: boolean | undefined
  titled?: boolean
}

/** A run's result, in the size that its caller can take. */
export function replyFor(
  { state, remarks }: RunResult,
  { caller, resultBytes }: Context,
  { verbose, titled }: Detail = {},
): Reply {
  const result = [
    ...(titled ? titledResult(state) : [...outcomeBlocks(state, !verbose), ...closingBlocks(state)]),
    ...remarks.map(line),
  ]
  const transcript = verbose ? timelineBlocks(state) : []
  const text =
    caller === "tool"
      ? fitToTool(result, transcript, `moot export ${state.id}`, resultBytes)
      : toChat([...result, ...transcript])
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
  using _ = context.detached ? null : schedulePane(context, state)
  const detail = { verbose: verbose ?? context.settings.loadOrDefaults(state.protocol.settings).verbose }
  return { ...replyFor(await result, context, detail), exit: exitCodeOf(state), run: state }
}

/** Takes a run up as the user's flags say: only on paper, in the background, or while the caller waits. */
export async function launch(
  environment: RunEnvironment<Context>,
  intent: Intent,
  start: () => StartedRun,
  verbose?: boolean,
): Promise<Reply> {
  const { context } = environment
  if (intent.input.prove) await environment.openSandbox().check()
  if (context.runFlags?.dryRun) return dryRun(environment, intent, verbose)
  const started = start()
  const reply = replyWhenDone(started, context, verbose)
  if (!context.runFlags?.background) return reply
  const { id, input } = started.state
  const title = toChat([line(`From the background, run ${id}: ${oneLine(input.topic, 100)}`)])
  const notices = input.notices.length ? `\n${toChat(input.notices.map(line))}` : ""
  context.background?.deliver(reply.then(({ text }) => `${title}\n${text}`))
  return {
    text: `Run ${id} goes on in the background. Its result will come here when the chat is idle. \`/moot stop ${id}\` pauses it.\n${notices}`,
    json: () => summaryJson(started.state),
  }
}

export function launchNew<P extends Payloads>(
  environment: RunEnvironment<Context>,
  protocol: Protocol<P>,
  input: P["input"],
  { verbose, ...options }: StartOptions & { verbose?: boolean | undefined } = {},
): Promise<Reply> {
  const start = (): StartedRun => startRun(environment, protocol, input, options)
  return launch(environment, { protocol, input }, start, verbose)
}
