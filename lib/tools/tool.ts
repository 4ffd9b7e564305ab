import * as v from "valibot"
import { messageOf } from "../base/refusal.ts"
import { check } from "../base/schema.ts"
import type { RanCommand } from "../log/events.ts"
import type { Workspace } from "../workspace/workspace.ts"

export interface ToolResult {
  text: string
  /** The file that was read, if one was. */
  file?: string
  ran?: RanCommand
}

/** A tool that this plugin runs. Its description and schema go into every request of a turn, so they are terse. */
export interface PluginTool<Input = unknown> {
  name: string
  description: string
  schema: v.GenericSchema<unknown, Input>
  /** Called as a turn that has the tool begins, for slow work that its first call would wait for. */
  prepare?(workspace: Workspace): void
  /** It masks what it takes from the project. What it throws goes to the model as its result. */
  run(input: Input, workspace: Workspace, signal?: AbortSignal): Promise<ToolResult>
}

/** A tool that the host runs itself, under the user's own rules for it. */
export interface HostTool {
  name: string
  /** The page that a call fetched, if it fetched one. */
  findUrl(input: unknown): string | undefined
}

export type SeatTool = PluginTool | HostTool

export const isHostTool = (tool: SeatTool): tool is HostTool => !("run" in tool)

export const PathArgument = v.pipe(v.string(), v.maxLength(4096))
export const PatternArgument = v.pipe(v.string(), v.nonEmpty(), v.maxLength(1000))

export async function callTool(
  tool: PluginTool,
  input: unknown,
  workspace: Workspace,
  signal?: AbortSignal,
): Promise<ToolResult> {
  try {
    return await tool.run(check(tool.schema, input, "Bad argument"), workspace, signal)
  } catch (error) {
    return { text: workspace.mask.apply(messageOf(error)) }
  }
}
