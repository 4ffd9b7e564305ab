import type { Plugin } from "@opencode-ai/plugin"
import type { PluginContext } from "./lib/hosts/opencode/v2/context.ts"

const server: Plugin = async (input, options) =>
  (await import("./lib/hosts/opencode/v1/server.ts")).server(input, options)

async function setup(ctx: PluginContext): Promise<(() => Promise<void>) | undefined> {
  // OpenCode 1 calls this too, with a context that has no tools or sessions.
  if (!ctx.tool || !ctx.session) return undefined
  return (await import("./lib/hosts/opencode/v2/setup.ts")).setup(ctx)
}

/** OpenCode 1 calls `server`, and OpenCode 2 calls `setup`. Each loads only its own adapter. */
export default { id: "opencode-moot", server, setup }
