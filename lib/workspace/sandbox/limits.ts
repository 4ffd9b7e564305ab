import { statfsSync } from "node:fs"
import { setTimeout as sleep } from "node:timers/promises"
import { readOutput, runProcess } from "../../base/process.ts"
import type { Exit } from "../../log/events.ts"

/* What one command may use. The system limits each process and each file, and a watcher adds them up. */

export interface CommandLimits {
  timeoutMs: number
  memoryBytes: number
  /** What a copy's own files may take, over all its commands. */
  diskBytes: number
  outputBytes: number
}

export const COMMAND_LIMITS: CommandLimits = {
  timeoutMs: 120_000,
  memoryBytes: 4 * 2 ** 30,
  diskBytes: 4 * 2 ** 30,
  outputBytes: 16 * 2 ** 20,
}

const MOST_PROCESSES = 1000
const WATCH_MS = 250
const KIB = 1024

type Excess = Exclude<Exit, number>

/** A limit on the address space would break Node and Java, which reserve far more than they use. */
export function limitScript({ memoryBytes, diskBytes }: CommandLimits): string {
  return `ulimit -c 0 -f ${Math.ceil(diskBytes / KIB)}; ulimit -d ${Math.ceil(memoryBytes / KIB)} 2>/dev/null`
}

/** The memory of each process that stems from `pid`, or is in its group. */
export async function measureProcesses(pid: number): Promise<number[]> {
  const listed = await readOutput(["ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "rss="])
  const rows = listed
    .trim()
    .split("\n")
    .map((row) => row.trim().split(/\s+/).map(Number))
  const children = Map.groupBy(rows, ([, parent]) => parent)
  const own = new Set(rows.filter(([, , group]) => group === pid))
  for (const [id] of own) for (const child of children.get(id) ?? []) own.add(child)
  return [...own].map(([, , , kib = 0]) => kib * KIB)
}

/** Watches one copy's folder, and the commands that run in it. */
export class Watcher {
  readonly #freeAtStart: number

  constructor(
    private readonly folder: string,
    private readonly limits: CommandLimits,
  ) {
    this.#freeAtStart = this.#measureFree()
  }

  #measureFree(): number {
    const { bavail, bsize } = statfsSync(this.folder)
    return bavail * bsize
  }

  /** Walking the folder is slow, so it waits until the disk has lost that much, to whichever program. */
  async isDiskUsedUp(): Promise<boolean> {
    if (this.#freeAtStart - this.#measureFree() < this.limits.diskBytes / 2) return false
    return (await measureFolder(this.folder)) > this.limits.diskBytes
  }

  /** Resolves once the command that `pid` leads has passed a limit, and rejects when `ended` aborts. */
  async waitForExcess(pid: number, ended: AbortSignal): Promise<Excess> {
    for (;;) {
      await sleep(WATCH_MS, undefined, { signal: ended })
      const sizes = await measureProcesses(pid)
      if (sizes.length > MOST_PROCESSES) return "process_limit"
      if (sizes.reduce((sum, size) => sum + size, 0) > this.limits.memoryBytes) return "memory_limit"
      if (await this.isDiskUsedUp()) return "disk_limit"
    }
  }
}

async function measureFolder(folder: string): Promise<number> {
  // It fails on a folder that it may not enter, and still gives the sum of the rest.
  return Number.parseInt((await runProcess(["du", "-sk", folder])).stdout.toString(), 10) * KIB
}
