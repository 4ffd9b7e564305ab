import type { PluginModule } from "@opencode-ai/plugin"
import { server } from "./lib/opencode/v1/server.ts"

export default { id: "opencode-moot", server } satisfies PluginModule
