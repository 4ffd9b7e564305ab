import type { TuiPluginApi } from "@opencode-ai/plugin/tui"
import type { TerminalContext } from "./v2/terminal.ts"

/** The package's `./tui` export. OpenCode 1 calls `tui`, and OpenCode 2 calls `setup`. */
export default {
  id: "opencode-moot",
  tui: async (api: TuiPluginApi): Promise<void> => (await import("./v1/terminal.ts")).startTerminal(api),
  setup: async (ctx: TerminalContext): Promise<() => void> => (await import("./v2/terminal.ts")).startTerminal(ctx),
}
