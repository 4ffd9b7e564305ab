import { existsSync } from "node:fs"
import { join } from "node:path"
import { type RunEnvironment, RunStore } from "../engine/index.ts"

const RECENT_RUNS = 50
/** A shell has no chat to tell which plan belongs to the work at hand. */
const DAY_MS = 86_400_000

/** The file of the latest plan that this chat settled on, or in a shell of one from the last day. The user may have edited it. */
export function findLatestPlan({ context, protocols, host }: RunEnvironment): string | undefined {
  const { root } = context.project
  using runs = new RunStore(root, protocols)
  const ids = host.chat && context.caller === "chat" ? runs.log.ofChat(host.chat) : runs.log.ids(RECENT_RUNS)
  for (const run of runs.readable(ids.slice(0, RECENT_RUNS))) {
    if (context.caller !== "chat" && Date.now() - run.createdAt > DAY_MS) break
    const place = run.ending && !run.foreign ? run.protocol.findPlanFile?.(run) : undefined
    if (place) return existsSync(join(root, place)) ? join(root, place) : undefined
  }
  return undefined
}
