import { RunStore } from "../../lib/engine/run/store.ts"
import { registry } from "../../lib/features/index.ts"
import { summaryJson } from "../../lib/render/json.ts"
import { openChat } from "./chat.ts"
import { projectFor, sharedServer } from "./opencode.ts"
import { scriptedProvider } from "./provider.ts"
import { onCleanUp } from "./scratch.ts"
import { debater } from "./scripts.ts"
import { moot } from "./shell.ts"

const protocols = await registry.protocols()

export const runsOf = (root, options) => new RunStore(root, protocols, options)

export function readRun(root, name = "last") {
  using runs = runsOf(root)
  return runs.read(name)
}

/** A new project in the real OpenCode, with a scripted provider and an open chat. */
export async function realHost(version, { script = debater(), server: own, prepare, title, ...project } = {}) {
  const namesProviders = "enabled_providers" in (project.config ?? {})
  const [provider, server] = await Promise.all([scriptedProvider(script), own ?? sharedServer(version, namesProviders)])
  const root = projectFor(provider, project)
  const directory = (await prepare?.(root)) ?? root
  if (server.outlivesFile) onCleanUp(() => server.closeProject(directory))
  return {
    root,
    provider,
    server,
    calls: provider.calls,
    chat: await openChat(server, directory, { title }),
    run: (name) => readRun(root, name),
    summary: (name) => summaryJson(readRun(root, name)),
    moot: (...args) => moot(directory, args, server.env),
  }
}
