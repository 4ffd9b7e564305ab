import { createInterface } from "node:readline"
import * as v from "valibot"
import { messageOf } from "../../base/refusal.ts"
import { runLine } from "../../commands/dispatch.ts"
import type { Host } from "../../engine/host.ts"
import { EXIT } from "../../engine/protocol.ts"
import type { PluginParts } from "./plugin-parts.ts"

/*
 * The plugin's end of a shell command. `moot` starts a private OpenCode with SHELL_VARIABLE set, and writes its
 * arguments to that process's standard input. Closing the input, or dying, stops the job.
 */

export const SHELL_VARIABLE = "MOOT_SHELL_JOB"
export const REPORT_MARK = "\u001emoot "

/** `piped` is the shell's standard input, in base64. */
const ShellJob = v.object({ args: v.array(v.string()), piped: v.optional(v.string()) })
export type ShellJob = v.InferOutput<typeof ShellJob>

export const Report = v.variant("type", [
  v.object({ type: v.literal("taken") }),
  v.object({ type: v.literal("progress"), text: v.string() }),
  v.object({ type: v.literal("reply"), text: v.string(), exit: v.number(), needsYes: v.optional(v.string()) }),
  v.object({ type: v.literal("error"), text: v.string() }),
])
export type Report = v.InferOutput<typeof Report>

function report(message: Report): void {
  process.stdout.write(`\n${REPORT_MARK}${JSON.stringify(message)}\n`)
}

async function work(plugin: PluginParts, host: Promise<Host>, line: string, signal: AbortSignal): Promise<void> {
  try {
    const { progressLine } = await import("../../render/timeline.ts")
    const { args, piped } = v.parse(ShellJob, JSON.parse(line))
    const { STANDARD_INPUT } = await import("../../workspace/wanted.ts")
    const attached = piped
      ? [{ name: STANDARD_INPUT.name, mime: "text/plain", bytes: Buffer.from(piped, "base64") }]
      : []
    const {
      text,
      exit = EXIT.ok,
      needsYes,
    } = await plugin.work("shell", await host, signal, (context) =>
      runLine(args, {
        ...context,
        attached,
        onEvent(event, state) {
          const text = progressLine(state, event)
          if (text) report({ type: "progress", text })
        },
      }),
    )
    report({ type: "reply", text, exit, needsYes })
  } catch (error) {
    report({ type: "error", text: messageOf(error) })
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
