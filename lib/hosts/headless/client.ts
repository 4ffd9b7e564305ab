import { createInterface } from "node:readline"
import { Readable } from "node:stream"
import * as v from "valibot"
import { endProcess, startServer } from "../../base/process.ts"
import { Refusal } from "../../base/refusal.ts"
import type { Reply } from "../../commands/command.ts"
import { parseJsonc } from "../../config/jsonc.ts"
import type { HostSetup } from "../opencode/host-setup.ts"
import { type ProgressReport, REPORT_MARK, Report, SHELL_VARIABLE, type ShellJob } from "../opencode/shell-job.ts"
import { readOpenCodeSettings } from "./opencode-settings.ts"

/** OpenCode is missing, or did not get as far as loading the plugin. Nothing has been spent. */
export class NoHost extends Refusal {}

/** OpenCode may install packages at its first start. */
const START_MS = 120_000
const STOP_MS = 5000

function findOpenCode(): string {
  const { MOOT_OPENCODE, BUN_BE_BUN } = process.env
  const found = MOOT_OPENCODE
    ? Bun.which(MOOT_OPENCODE)
    : (Bun.which("opencode") ?? Bun.which("opencode2") ?? (BUN_BE_BUN ? process.execPath : null))
  if (!found)
    throw new NoHost(
      `OpenCode was not found${MOOT_OPENCODE ? ` at ${MOOT_OPENCODE}` : " on the PATH"}. Install it, or set MOOT_OPENCODE to its binary.`,
    )
  return found
}

function buildEnvironment(password: string): NodeJS.ProcessEnv {
  const { BUN_BE_BUN: _, OPENCODE_CONFIG_CONTENT = "", ...inherited } = process.env
  const Config = v.looseObject({ plugin: v.optional(v.array(v.unknown()), []) })
  const config = v.parse(Config, parseJsonc("OPENCODE_CONFIG_CONTENT", OPENCODE_CONFIG_CONTENT).value)
  return {
    ...inherited,
    [SHELL_VARIABLE]: "1",
    // With no chat to be children of, the seats' sessions would be published under `share: "auto"`.
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      ...config,
      share: "disabled",
      // Nothing in this OpenCode writes a file.
      snapshot: false,
      lsp: false,
      // The path is left unresolved, since an entry that is spelled as the user's own would replace it and its options.
      plugin: [...config.plugin, `${import.meta.dir}/../../..`],
    }),
    OPENCODE_SERVER_USERNAME: "opencode",
    OPENCODE_SERVER_PASSWORD: password,
    OPENCODE_PASSWORD: password,
  }
}

/** Runs a command inside a private OpenCode, which has the user's settings and logins. `setup` is what it offered. */
export async function runHeadless(
  job: Omit<ShellJob, "options">,
  signal: AbortSignal,
  onProgress: (report: ProgressReport) => void,
): Promise<Reply & { setup: HostSetup | undefined }> {
  const password = crypto.randomUUID()
  const server = startServer(
    [findOpenCode(), "serve", "--hostname", "127.0.0.1", "--port", "0"],
    buildEnvironment(password),
  )
  let complaints = ""
  Readable.from(server.stderr).on("data", (chunk: Uint8Array) => {
    complaints = (complaints + Buffer.from(chunk)).slice(-1000)
  })
  let settingsFault: string | undefined
  const sendJob = async (url: string): Promise<void> => {
    const { options, fault } = await readOpenCodeSettings(url, password)
    settingsFault = fault
    if (fault) await endProcess(server)
    if (fault || signal.aborted) return
    await server.stdin.write(`${JSON.stringify({ ...job, options })}\n`)
    await server.stdin.flush()
  }

  let taken = false
  let setup: HostSetup | undefined
  let giveUp = setTimeout(() => endProcess(server), START_MS)
  signal.addEventListener("abort", () => {
    void server.stdin.end()
    clearTimeout(giveUp)
    giveUp = setTimeout(() => endProcess(server), taken ? STOP_MS : 0).unref()
  })
  try {
    for await (const line of createInterface({ input: Readable.from(server.stdout) })) {
      const url = taken ? undefined : /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0]
      // A server that has ended takes no job, and that is reported below.
      if (url) sendJob(url).catch(() => {})
      if (!line.startsWith(REPORT_MARK)) continue
      const report = v.parse(Report, JSON.parse(line.slice(REPORT_MARK.length)))
      if (report.type === "reply") return { ...report, setup }
      if (report.type === "error") throw new Refusal(report.text)
      if (report.type === "setup") setup = report
      else if (report.type !== "taken") onProgress(report)
      else if (!signal.aborted) clearTimeout(giveUp)
      taken = true
    }
    if (signal.aborted) throw new Refusal("Interrupted.")
    if (settingsFault) throw new NoHost(settingsFault)
    if (taken)
      throw new Refusal(
        `OpenCode ended in the middle of the run. Recorded turns are kept: \`moot resume\` continues it. ${complaints}`,
      )
    throw new NoHost(`OpenCode did not load the plugin. Check that \`opencode\` starts in this folder. ${complaints}`)
  } finally {
    clearTimeout(giveUp)
    await endProcess(server)
  }
}
