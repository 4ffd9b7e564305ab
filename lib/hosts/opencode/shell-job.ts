import { createInterface } from "node:readline"
import * as v from "valibot"
import { once } from "../../base/memoised.ts"
import { messageOf } from "../../base/refusal.ts"
import type { Context } from "../../commands/command.ts"
import { EXIT } from "../../commands/command.ts"
import { Call, runCall } from "../../commands/dispatch.ts"
import type { Host } from "../../engine/index.ts"
import { HostSetup } from "./host-setup.ts"
import type { PluginParts } from "./plugin-parts.ts"

/*
 * The plugin's end of a shell command or an MCP call. `moot` starts a private OpenCode with SHELL_VARIABLE set, and writes
 * its jobs to that process's standard input. Closing the input, or dying, stops them all.
 */

export const SHELL_VARIABLE = "MOOT_SHELL_JOB"
export const REPORT_MARK = "\u001emoot "

const LIVE_MS = 200
const LOAD_POLL_MS = 10

const ShellJob = v.object({
  id: v.number(),
  directory: v.string(),
  call: Call,
  /** The shell's standard input, in base64. */
  piped: v.optional(v.string()),
  /** Asks for the state of each seat, several times a second. */
  isLive: v.optional(v.boolean()),
  /** A model calls, and this is the most that it takes of a result. All such jobs share one allowance. */
  resultBytes: v.optional(v.number()),
  /** Those of the user's own entry for this plugin, in case that entry has not loaded. */
  options: v.optional(v.unknown()),
})
export type ShellJob = v.InferOutput<typeof ShellJob>

const Order = v.union([v.object({ stop: v.number() }), ShellJob])
export type Order = v.InferOutput<typeof Order>

const LiveReport = v.object({
  type: v.literal("live"),
  title: v.string(),
  round: v.string(),
  spent: v.string(),
  tally: v.string(),
  seats: v.array(v.object({ name: v.string(), model: v.string(), state: v.string(), busy: v.boolean() })),
})
export type LiveReport = v.InferOutput<typeof LiveReport>

const Report = v.variant("type", [
  v.object({ type: v.literal("taken") }),
  /** A notable line stays on the screen above the live progress. */
  v.object({ type: v.literal("progress"), run: v.string(), text: v.string(), isNotable: v.optional(v.boolean()) }),
  LiveReport,
  v.object({ type: v.literal("setup"), ...HostSetup.entries }),
  v.object({
    type: v.literal("reply"),
    text: v.string(),
    isVerbatim: v.optional(v.boolean()),
    exit: v.number(),
    needsYes: v.optional(v.string()),
  }),
  v.object({ type: v.literal("error"), text: v.string() }),
])
type Report = v.InferOutput<typeof Report>
export type ProgressReport = Extract<Report, { type: "progress" | "live" }>

export const JobReport = v.object({ id: v.number(), report: Report })
export type JobReport = v.InferOutput<typeof JobReport>

interface Instance {
  plugin: PluginParts
  host(): Promise<Host>
}

/** OpenCode loads this plugin once for each folder, and may load this module anew each time. */
const INSTANCES = Symbol.for("opencode-moot.instances")
const shared: typeof globalThis & { [INSTANCES]?: Map<string, Instance> } = globalThis

export const isShellServer = Boolean(process.env[SHELL_VARIABLE] || shared[INSTANCES])

const sessionAllowance = once(
  async () => new (await import("../../engine/index.ts")).Allowance("The runs of this session have"),
)

/** The same host, which also tells the shell what it offers. */
function reportingSetup(host: Host, options: unknown, report: (message: Report) => void): Host {
  return {
    ...host,
    async catalog() {
      const catalog = await host.catalog()
      report({ type: "setup", ...v.parse(HostSetup, { options, catalog }) })
      return catalog
    },
  }
}

/** The client has woken the folder, but OpenCode 2 answers before its plugins have loaded. */
async function waitForInstance(directory: string, signal: AbortSignal): Promise<Instance> {
  for (; ; await Bun.sleep(LOAD_POLL_MS)) {
    signal.throwIfAborted()
    const instance = shared[INSTANCES]?.get(directory)
    if (instance && !instance.plugin.isClosed) return instance
  }
}

async function work(job: ShellJob, signal: AbortSignal): Promise<void> {
  const { id, directory, call, piped, isLive, resultBytes, options } = job
  const report = (message: Report): void =>
    void process.stdout.write(`\n${REPORT_MARK}${JSON.stringify({ id, report: message })}\n`)
  let timer: ReturnType<typeof setInterval> | undefined
  try {
    const { plugin, host } = await waitForInstance(directory, signal)
    report({ type: "taken" })
    const { progressLine } = await import("../../render/timeline.ts")
    const { liveView } = await import("../../render/live.ts")
    if (Bun.deepEquals(plugin.place.options ?? {}, {})) plugin.place.options = options
    const { wantedInput } = await import("../../inputs/wanted.ts")
    const attached = piped ? [wantedInput(Buffer.from(piped, "base64"))] : []
    const onEvent: Context["onEvent"] = (event, state) => {
      const isStart = "owner" in event
      const text = progressLine(state, event)
      if (text && !state.protocol.isQuiet?.(state.input))
        report({ type: "progress", run: state.id, text, isNotable: isStart || event.type === "turn.errored" })
      if (!isLive || !isStart) return
      clearInterval(timer)
      timer = setInterval(() => report({ type: "live", ...liveView(state, Date.now()) }), LIVE_MS)
    }
    // A pane would open beside whatever terminal the model's program was started in.
    const asModel = resultBytes ? { resultBytes, allowance: await sessionAllowance(), detached: true } : undefined
    const reporting = reportingSetup(await host(), plugin.place.options, report)
    const reply = await plugin.work(asModel ? "tool" : "shell", reporting, signal, (context) =>
      runCall(call, { ...context, ...asModel, attached, onEvent }),
    )
    const { text, isVerbatim, exit = EXIT.ok, needsYes } = reply
    report({ type: "reply", text, isVerbatim, exit, needsYes })
  } catch (error) {
    report({ type: "error", text: messageOf(error) })
  } finally {
    clearInterval(timer)
  }
}

function takeOrders(): void {
  process.stdout.on("error", () => {})
  const jobs = new Map<number, { stop: AbortController; done: Promise<unknown> }>()
  createInterface({ input: process.stdin })
    .on("line", (line) => {
      const order = v.parse(Order, JSON.parse(line))
      if ("stop" in order) return jobs.get(order.stop)?.stop.abort()
      const stop = new AbortController()
      jobs.set(order.id, { stop, done: work(order, stop.signal).then(() => jobs.delete(order.id)) })
    })
    .once("close", async () => {
      for (const { stop } of jobs.values()) stop.abort()
      await Promise.all(jobs.values().map(({ done }) => done))
      // Nobody else is left to end this process if `moot` was killed.
      setTimeout(() => process.exit(0), 2000)
    })
}

export function takeShellJobs(plugin: PluginParts, host: Instance["host"]): void {
  if (!isShellServer) return
  delete process.env[SHELL_VARIABLE]
  if (!shared[INSTANCES]) takeOrders()
  shared[INSTANCES] ??= new Map()
  const { directory } = plugin.place.project
  // The user's own entry for this plugin loads before the one that `moot` adds, and has the user's options.
  if (shared[INSTANCES].get(directory)?.plugin.isClosed !== false) shared[INSTANCES].set(directory, { plugin, host })
}
