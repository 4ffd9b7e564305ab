import { Log } from "../../lib/log/log.ts"
import { summaryJson } from "../../lib/views/json.ts"
import { openChat } from "./chat.ts"
import { projectFor, sharedServer } from "./opencode.ts"
import { scriptedProvider } from "./provider.ts"
import { debater } from "./scripts.ts"
import { moot } from "./shell.ts"

export function readRun(root, name = "last") {
  using log = new Log(root)
  return log.read(name)
}

/** A new project in the real OpenCode, with a scripted provider and an open chat. */
export async function stage(version, { script = debater(), server: own, prepare, title, ...project } = {}) {
  const [provider, server] = await Promise.all([scriptedProvider(script), own ?? sharedServer(version)])
  const root = projectFor(provider, project)
  const directory = (await prepare?.(root)) ?? root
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
