import { globTool } from "./glob.ts"
import { grepTool } from "./grep.ts"
import { readTool } from "./read.ts"
import type { PluginTool } from "./tool.ts"

/** What every seat has in a turn with tools. */
export const READ_TOOLS: readonly PluginTool[] = [readTool, grepTool, globTool]
