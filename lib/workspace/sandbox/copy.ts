import { existsSync, statSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import pLimit from "p-limit"
import { runProcess } from "../../base/process.ts"
import { quoteForShell, words } from "../../base/text.ts"
import type { Exit } from "../../log/events.ts"
import { removeFolder } from "../copy/folders.ts"
import { listFolder } from "../paths.ts"
import type { Box, Layout } from "./backend.ts"
import type { CommandLimits } from "./limits.ts"
import { limitScript, Watcher } from "./limits.ts"

export interface CommandResult {
  exit: Exit
  /** Both streams, as they came. It is not masked. */
  output: string
}

/** Cargo goes by the files' times, so a build of the user's own that is newer than the copy would pass for the copy's. */
const TOUCH_RUST = `find . -name target -prune -o -type f \\( -name '*.rs' -o -name Cargo.toml \\) -exec touch {} +`

/** A private, disposable copy of one state of the project. */
export class Copy implements AsyncDisposable {
  /** Two commands must not have one overlay mounted at once. */
  readonly #inTurn = pLimit(1)
  readonly #ending = new AbortController()
  readonly #watcher: Watcher
  readonly openedAt = new Date()
  #touchedAt: number

  constructor(
    readonly layout: Layout,
    private readonly box: Box,
    private readonly folder: string,
    private readonly limits: CommandLimits,
  ) {
    this.#watcher = new Watcher(folder, limits)
    this.#touchedAt = statSync(dirname(layout.base)).birthtimeMs
  }

  get isOverlay(): boolean {
    return this.box.isOverlay
  }

  /** Runs a script of this plugin's own, which moves files in or out. Its exit code is not looked at. */
  exchange(script: string, input: Uint8Array | string = ""): Promise<{ stdout: Buffer; errors: string }> {
    return this.#inTurn(async () => {
      const inputFile = join(this.folder, "input")
      writeFileSync(inputFile, input)
      const { command, ...place } = await this.box.wrap(script)
      const { exit, stdout, stderr } = await runProcess(command, {
        ...place,
        inputFile,
        signal: this.#ending.signal,
        isTied: true,
      })
      if (typeof exit !== "number") throw new Error(`The copy's files could not be reached: ${words(exit)}`)
      return { stdout, errors: stderr.toString().trim() }
    })
  }

  /** Throws if the sandbox does not start, or `signal` aborts. */
  run(script: string, signal?: AbortSignal): Promise<CommandResult> {
    return this.#inTurn(() => this.#run(script, AbortSignal.any([this.#ending.signal, ...(signal ? [signal] : [])])))
  }

  #hasNewerBuild(): boolean {
    const builds = this.layout.dependencies.filter(({ kind }) => kind === "build")
    const outputs = builds.flatMap(({ source }) => listFolder(source).map((profile) => join(profile, "deps")))
    const isNewer = outputs.some((path) => existsSync(path) && statSync(path).mtimeMs > this.#touchedAt)
    if (isNewer) this.#touchedAt = Date.now()
    return isNewer
  }

  async #run(script: string, stop: AbortSignal): Promise<CommandResult> {
    stop.throwIfAborted()
    const { timeoutMs, outputBytes: maxBytes } = this.limits
    const preamble = ["exec 2>&1", limitScript(this.limits), ...(this.#hasNewerBuild() ? [TOUCH_RUST] : [])]
    // The script has a shell of its own, so that its line numbers, and a fault in its syntax, are its own.
    const { command, ...place } = await this.box.wrap(`${preamble.join("; ")}; exec bash -c ${quoteForShell(script)}`)
    const excess = new AbortController()
    const signal = AbortSignal.any([stop, excess.signal])
    // A watcher that fails ends the command too, since nothing else would hold it to its limits.
    const end = (cause: unknown): void => excess.abort(cause)
    const onStart = (pid: number): void => void this.#watcher.waitForExcess(pid, signal).then(end, end)
    const { exit, stdout, stderr } = await runProcess(command, {
      ...place,
      signal,
      timeoutMs,
      maxBytes,
      onStart,
      isTied: true,
    })
    const cause: unknown = excess.signal.reason
    excess.abort()
    stop.throwIfAborted()

    if (exit !== 0 && stdout.length === 0 && stderr.length > 0)
      throw new Error(`The sandbox did not start: ${stderr.toString().trim()}`)
    if (exit !== "stopped") return { exit, output: stdout.toString() }
    if (typeof cause !== "string") throw cause
    return { exit: cause as Exit, output: stdout.toString() }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#ending.abort()
    await this.#inTurn(() => removeFolder(this.folder))
  }
}
