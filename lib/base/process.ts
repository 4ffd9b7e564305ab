/* The one place that starts other programs. No argument is read by a shell. */

export type Env = Record<string, string | undefined>

export interface ProcessOptions {
  cwd?: string
  env?: Env
  stdin?: string | Buffer
  /** Ends the program and all that it started. Without one it stays in this process's group, so Ctrl-C reaches it. */
  signal?: AbortSignal | undefined
  /** All that it starts ends with it, and with this process, even after kill -9. */
  isTied?: boolean
  /** The standard input of a tied program, which cannot have `stdin`. */
  inputFile?: string | undefined
  /** Told the id of the process once it has started. */
  onStart?(pid: number): void
  timeoutMs?: number
  /** The program is ended once either stream has more than this. */
  maxBytes?: number
}

export interface ProcessResult {
  /** Its exit code, or why it has none. */
  exit: number | "stopped" | "timeout" | "output_limit"
  stdout: Buffer
  stderr: Buffer
}

const DEFAULTS = { timeoutMs: 600_000, maxBytes: 2 ** 29 }
const HAS_GROUPS = process.platform !== "win32"

/** Leaves a watcher in the program's group, which ends the group once this process's pipe to it closes. */
const TIE = ["/bin/sh", "-c", 'exec 3<&0 <"$0"; (read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-']

/** Ends a program, with its group if it has one. */
export async function endProcess(child: Bun.Subprocess): Promise<void> {
  try {
    if (HAS_GROUPS) process.kill(-child.pid, "SIGKILL")
    else runProcessSync(["taskkill", "/pid", String(child.pid), "/t", "/f"])
  } catch {
    child.kill()
  }
  await child.exited
}

/** It throws only if the program cannot be started. */
export async function runProcess(command: string[], options: ProcessOptions = {}): Promise<ProcessResult> {
  const { stdin = "", signal, timeoutMs, maxBytes, isTied, inputFile, onStart, ...place } = { ...DEFAULTS, ...options }
  const detached = HAS_GROUPS && (isTied || signal !== undefined)
  const streams = { stdin: isTied ? "pipe" : new Blob([stdin]), stderr: "pipe" } as const
  const child = Bun.spawn(isTied ? [...TIE, inputFile ?? "/dev/null", ...command] : command, {
    ...place,
    ...streams,
    detached,
  })
  if (isTied) void child.exited.then(() => typeof child.stdin === "object" && child.stdin.end())
  onStart?.(child.pid)
  const cutShort = Promise.withResolvers<ProcessResult["exit"]>()
  const stop = (): void => cutShort.resolve("stopped")
  const timer = setTimeout(() => cutShort.resolve("timeout"), timeoutMs)
  signal?.addEventListener("abort", stop)
  if (signal?.aborted) stop()

  const collect = async (stream: ReadableStream<Uint8Array>, chunks: Uint8Array[]): Promise<void> => {
    let size = 0
    for await (const chunk of stream) {
      chunks.push(chunk)
      size += chunk.length
      if (size > maxBytes) return cutShort.resolve("output_limit")
    }
  }
  const [out, err]: [Uint8Array[], Uint8Array[]] = [[], []]
  const ended = Promise.all([child.exited, collect(child.stdout, out), collect(child.stderr, err)])
  const exit = await Promise.race([cutShort.promise, ended.then(([code]) => code)])
  clearTimeout(timer)
  signal?.removeEventListener("abort", stop)
  if (typeof exit !== "number") await endProcess(child)
  return { exit, stdout: Buffer.concat(out), stderr: Buffer.concat(err) }
}

/** For a program that has to succeed. */
export async function readOutput(command: string[], options: ProcessOptions = {}): Promise<string> {
  const { exit, stdout, stderr } = await runProcess(command, options)
  if (exit !== 0) throw new Error(`${command[0]} failed (${exit}): ${stderr.toString().trim().slice(0, 500)}`)
  return stdout.toString()
}

/** The output of a quick program, for a caller that cannot wait. */
export function runProcessSync(command: string[], options: Pick<ProcessOptions, "env" | "maxBytes"> = {}): Buffer {
  const { env = process.env, timeoutMs, maxBytes } = { ...DEFAULTS, ...options }
  return Bun.spawnSync(command, { env, timeout: timeoutMs, maxBuffer: maxBytes }).stdout.subarray(0, maxBytes)
}

/** Starts a program that stays, in a group of its own, so that Ctrl-C reaches only this process. */
export function startServer(command: string[], env: Env, cwd: string): Bun.Subprocess<"pipe", "pipe", "pipe"> {
  return Bun.spawn(command, { env: { ...env, PWD: cwd }, cwd, stdin: "pipe", stderr: "pipe", detached: HAS_GROUPS })
}
