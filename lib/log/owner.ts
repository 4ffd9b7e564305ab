import { readFileSync } from "node:fs"
import { hostname } from "node:os"
import { runProcessSync } from "../base/process.ts"
import type { Owner } from "./events.ts"
import type { RunState } from "./fold.ts"

const ASKED_AGAIN_MS = 10_000
const windowsStarts = new Map<number, { started: string; at: number }>()

/** PowerShell is slow to start, and a live panel asks often. */
function windowsStartOf(pid: number): string {
  const known = windowsStarts.get(pid)
  if (known && (pid === process.pid || Date.now() - known.at < ASKED_AGAIN_MS)) return known.started
  const query = `(Get-Process -Id ${pid}).StartTime.ToFileTimeUtc()`
  const started =
    runProcessSync(["powershell", "-NoProfile", "-NonInteractive", "-Command", query]).toString().trim() || "unknown"
  windowsStarts.set(pid, { started, at: Date.now() })
  return started
}

/** When a process began, which tells it from a later one with the same pid. Null if it is dead. */
function startOf(pid: number): string | null {
  try {
    if (process.platform === "linux") {
      const stat = readFileSync(`/proc/${pid}/stat`, "utf8")
      const [state, ...rest] = stat.slice(stat.lastIndexOf(")") + 2).split(" ")
      return state === "Z" ? null : (rest[18] ?? null)
    }
    process.kill(pid, 0)
    if (process.platform === "win32") return windowsStartOf(pid)
    const env = { PATH: "/bin:/usr/bin", TZ: "UTC" }
    const started = runProcessSync(["ps", "-o", "lstart=", "-p", String(pid)], { env })
    return started.toString().trim() || null
  } catch {
    return null
  }
}

export function thisProcess(): Owner {
  return { host: hostname(), pid: process.pid, started: startOf(process.pid) ?? "unknown" }
}

/** A process on another machine cannot be seen from here, so it counts as alive until the user stops its run. */
export function isAlive(owner: Owner): boolean {
  return owner.host !== hostname() || startOf(owner.pid) === owner.started
}

export type Status = "running" | "paused" | "finished"

export function statusOf(state: Pick<RunState, "ending" | "owner">): Status {
  if (state.ending) return "finished"
  return state.owner && isAlive(state.owner) ? "running" : "paused"
}
