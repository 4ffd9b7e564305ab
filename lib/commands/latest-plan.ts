import { existsSync } from "node:fs"
import { join } from "node:path"
import { type LoadedRun, type RunEnvironment, RunStore } from "../engine/index.ts"

const RECENT_RUNS = 200
/** A shell has no chat to tell which plan belongs to the work at hand. */
const DAY_MS = 86_400_000

export interface FinalPlan {
  run: LoadedRun
  /** From the project's root. The user may have edited the file. */
  place: string
}

function findAmong(runs: RunStore, ids: readonly string[], since = 0): FinalPlan | undefined {
  for (const run of runs.readable(ids.slice(0, RECENT_RUNS))) {
    if (run.createdAt < since) break
    const place = run.ending && !run.foreign ? run.protocol.findPlanFile?.(run) : undefined
    if (place) return existsSync(join(runs.root, place)) ? { run, place } : undefined
  }
  return undefined
}

/** The plan that the work at hand follows: the latest of this chat, or in a shell one of the last day. */
export function findCurrentPlan({ context, protocols, host }: RunEnvironment): FinalPlan | undefined {
  if (context.runFlags?.noChat || context.caller === "tool") return undefined
  using runs = new RunStore(context.project.root, protocols)
  if (context.caller === "shell") return findAmong(runs, runs.log.ids(RECENT_RUNS), Date.now() - DAY_MS)
  return findAmong(runs, host.chat ? runs.log.ofChat(host.chat) : [])
}

/** The latest of this chat, or else of the project. */
export function findLatestPlan({ context, protocols, host }: RunEnvironment): FinalPlan | undefined {
  using runs = new RunStore(context.project.root, protocols)
  return findAmong(runs, host.chat ? runs.log.ofChat(host.chat) : []) ?? findAmong(runs, runs.log.ids(RECENT_RUNS))
}
