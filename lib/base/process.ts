/* The one place that starts other programs. None of them goes through a shell. */

export type Env = Record<string, string | undefined>

export interface ProcessOptions {
  cwd?: string
  env?: Env
  stdin?: string
  /** Ends the program and all that it started. Without one it stays in this process's group, so Ctrl-C reaches it. */
  signal?: AbortSignal | undefined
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
  const { stdin = "", signal, timeoutMs, maxBytes, ...place } = { ...DEFAULTS, ...options }
  const detached = HAS_GROUPS && signal !== undefined
  const child = Bun.spawn(command, { ...place, stdin: new Blob([stdin]), stderr: "pipe", detached })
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

/** The output of a quick program, for a caller that cannot wait. */
export function runProcessSync(command: string[], options: Pick<ProcessOptions, "env" | "maxBytes"> = {}): Buffer {
  const { env = process.env, timeoutMs, maxBytes } = { ...DEFAULTS, ...options }
  return Bun.spawnSync(command, { env, timeout: timeoutMs, maxBuffer: maxBytes }).stdout.subarray(0, maxBytes)
}

/** Starts a program that stays, in a group of its own, so that Ctrl-C reaches only this process. */
export function startServer(command: string[], env: Env): Bun.Subprocess<"pipe", "pipe", "pipe"> {
  return Bun.spawn(command, { env, stdin: "pipe", stderr: "pipe", detached: HAS_GROUPS })
}
