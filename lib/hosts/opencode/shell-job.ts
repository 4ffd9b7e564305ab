import { createInterface } from "node:readline"
import * as v from "valibot"
import { messageOf } from "../../base/refusal.ts"
import type { Context } from "../../commands/command.ts"
import { EXIT } from "../../commands/command.ts"
import { Call, runCall } from "../../commands/dispatch.ts"
import type { Host } from "../../engine/index.ts"
import { HostSetup } from "./host-setup.ts"
import type { PluginParts } from "./plugin-parts.ts"

/*
 * The plugin's end of a shell command. `moot` starts a private OpenCode with SHELL_VARIABLE set, and writes its
 * call to that process's standard input. Closing the input, or dying, stops the job.
 */

export const SHELL_VARIABLE = "MOOT_SHELL_JOB"
export const REPORT_MARK = "\u001emoot "

const LIVE_MS = 200

/**
 * `piped` is the shell's standard input, in base64. `isLive` asks for the state of each seat, several times a second.
 * `options` are those of the user's own entry for this plugin, in case that entry has not loaded.
 */
const ShellJob = v.object({
  call: Call,
  piped: v.optional(v.string()),
  isLive: v.optional(v.boolean()),
  options: v.optional(v.unknown()),
})
export type ShellJob = v.InferOutput<typeof ShellJob>

const LiveReport = v.object({
  type: v.literal("live"),
  title: v.string(),
  round: v.string(),
  spent: v.string(),
  tally: v.string(),
  seats: v.array(v.object({ name: v.string(), model: v.string(), state: v.string(), busy: v.boolean() })),
})
export type LiveReport = v.InferOutput<typeof LiveReport>

export const Report = v.variant("type", [
  v.object({ type: v.literal("taken") }),
  /** A notable line stays on the screen above the live progress. */
  v.object({ type: v.literal("progress"), text: v.string(), isNotable: v.optional(v.boolean()) }),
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
export type Report = v.InferOutput<typeof Report>
export type ProgressReport = Extract<Report, { type: "progress" | "live" }>

function report(message: Report): void {
  process.stdout.write(`\n${REPORT_MARK}${JSON.stringify(message)}\n`)
}

/** The same host, which also tells the shell what it offers. */
function reportingSetup(host: Host, options: unknown): Host {
  return {
    ...host,
    async catalog() {
      const catalog = await host.catalog()
      report({ type: "setup", ...v.parse(HostSetup, { options, catalog }) })
      return catalog
    },
  }
}

async function work(plugin: PluginParts, host: Promise<Host>, line: string, signal: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setInterval> | undefined
  try {
    const { progressLine } = await import("../../render/timeline.ts")
    const { liveView } = await import("../../render/live.ts")
    const { call, piped, isLive, options } = v.parse(ShellJob, JSON.parse(line))
    if (Bun.deepEquals(plugin.place.options ?? {}, {})) plugin.place.options = options
    const { wantedInput } = await import("../../inputs/wanted.ts")
    const attached = piped ? [wantedInput(Buffer.from(piped, "base64"))] : []
    const onEvent: Context["onEvent"] = (event, state) => {
      const isStart = "owner" in event
      const text = progressLine(state, event)
      if (text && !state.protocol.isQuiet?.(state.input))
        report({ type: "progress", text, isNotable: isStart || event.type === "turn.errored" })
      if (!isLive || !isStart) return
      clearInterval(timer)
      timer = setInterval(() => report({ type: "live", ...liveView(state, Date.now()) }), LIVE_MS)
    }
    const reply = await plugin.work("shell", reportingSetup(await host, plugin.place.options), signal, (context) =>
      runCall(call, { ...context, attached, onEvent }),
    )
    const { text, isVerbatim, exit = EXIT.ok, needsYes } = reply
    report({ type: "reply", text, isVerbatim, exit, needsYes })
  } catch (error) {
    report({ type: "error", text: messageOf(error) })
  } finally {
    clearInterval(timer)
  }
}

/** Read before any copy of the plugin takes the job. */
export const isShellServer = Boolean(process.env[SHELL_VARIABLE])

export function takeShellJob(plugin: PluginParts, host: () => Promise<Host>): void {
  if (!process.env[SHELL_VARIABLE]) return
  // The user's own entry for this plugin loads before the one that `moot` adds, and has the user's options.
  delete process.env[SHELL_VARIABLE]
  process.stdout.on("error", () => {})
  report({ type: "taken" })
  const stop = new AbortController()
  let working: Promise<void> | undefined
  createInterface({ input: process.stdin })
    .once("line", (line) => {
      working = work(plugin, host(), line, stop.signal)
    })
    .once("close", async () => {
      stop.abort()
      await working
      // Nobody else is left to end this process if `moot` was killed.
      setTimeout(() => process.exit(0), 2000)
    })
}
