import { createInterface } from "node:readline"
import { Readable } from "node:stream"
import * as v from "valibot"
import { endProcess, startServer } from "../../base/process.ts"
import { Refusal } from "../../base/refusal.ts"
import type { Reply } from "../../commands/command.ts"
import { parseJsonc } from "../../config/jsonc.ts"
import type { HostSetup } from "../opencode/host-setup.ts"
import {
  JobReport,
  type Order,
  type ProgressReport,
  REPORT_MARK,
  SHELL_VARIABLE,
  type ShellJob,
} from "../opencode/shell-job.ts"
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

export type HeadlessJob = Omit<ShellJob, "id" | "options">

/** `setup` is what OpenCode offered. */
export type HeadlessReply = Reply & { setup: HostSetup | undefined }

/** A private OpenCode, which has the user's settings and logins. It runs any number of jobs, in any folders. */
export class PrivateOpenCode implements AsyncDisposable {
  hasEnded = false
  readonly #password = crypto.randomUUID()
  readonly #server: ReturnType<typeof startServer>
  readonly #url = Promise.withResolvers<string>()
  readonly #listeners = new Map<number, (report: JobReport["report"]) => void>()
  readonly #ended: Promise<void>
  #complaints = ""
  #lastId = 0

  constructor(private readonly directory: string) {
    const command = [findOpenCode(), "serve", "--hostname", "127.0.0.1", "--port", "0"]
    this.#server = startServer(command, buildEnvironment(this.#password), directory)
    Readable.from(this.#server.stderr).on("data", (chunk: Uint8Array) => {
      this.#complaints = (this.#complaints + Buffer.from(chunk)).slice(-1000)
    })
    this.#ended = this.#readReports().finally(() => {
      this.hasEnded = true
    })
  }

  async #readReports(): Promise<void> {
    for await (const line of createInterface({ input: Readable.from(this.#server.stdout) })) {
      if (line.startsWith(REPORT_MARK)) {
        const { id, report } = v.parse(JobReport, JSON.parse(line.slice(REPORT_MARK.length)))
        this.#listeners.get(id)?.(report)
        continue
      }
      const url = /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0]
      if (url) this.#url.resolve(url)
    }
  }

  /** A server that has ended takes no order, and `run` reports that. */
  #send(order: Order): void {
    Promise.try(async () => {
      await this.#server.stdin.write(`${JSON.stringify(order)}\n`)
      await this.#server.stdin.flush()
    }).catch(() => {})
  }

  async #start(job: HeadlessJob, id: number, signal: AbortSignal): Promise<void> {
    // OpenCode 1 decodes a folder's name twice, and so misreads one with "%20" in it. Its own folder needs no name.
    const other = job.directory === this.directory ? undefined : job.directory
    const { options, fault } = await readOpenCodeSettings(await this.#url.promise, this.#password, other)
    if (fault) throw new NoHost(fault)
    if (!signal.aborted) this.#send({ ...job, id, options })
  }

  async run(
    job: HeadlessJob,
    signal: AbortSignal,
    onProgress: (report: ProgressReport) => void,
  ): Promise<HeadlessReply> {
    const id = ++this.#lastId
    const { promise, resolve, reject } = Promise.withResolvers<HeadlessReply>()
    let isTaken = false
    let setup: HostSetup | undefined
    const giveUp = (): void => {
      const lost = "OpenCode ended in the middle of the run. Recorded turns are kept: `moot resume` continues it."
      const absent = "OpenCode did not load the plugin. Check that `opencode` starts in this folder."
      if (signal.aborted) reject(new Refusal("Interrupted."))
      else reject(isTaken ? new Refusal(`${lost} ${this.#complaints}`) : new NoHost(`${absent} ${this.#complaints}`))
    }
    let timer = setTimeout(giveUp, START_MS)
    const stop = (): void => {
      clearTimeout(timer)
      timer = setTimeout(giveUp, isTaken ? STOP_MS : 0)
    }
    this.#listeners.set(id, (report) => {
      if (report.type === "reply") resolve({ ...report, setup })
      else if (report.type === "error") reject(new Refusal(report.text))
      else if (report.type === "setup") setup = report
      else if (report.type !== "taken") onProgress(report)
      else if (!signal.aborted) clearTimeout(timer)
      isTaken = true
    })
    const onAbort = (): void => {
      this.#send({ stop: id })
      stop()
    }
    signal.addEventListener("abort", onAbort)
    if (signal.aborted) stop()
    this.#ended.then(giveUp, reject)
    this.#start(job, id, signal).catch(reject)
    try {
      return await promise
    } catch (error) {
      // A job that is taken after all would have nobody to report to.
      this.#send({ stop: id })
      throw error
    } finally {
      clearTimeout(timer)
      signal.removeEventListener("abort", onAbort)
      this.#listeners.delete(id)
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return endProcess(this.#server)
  }
}
