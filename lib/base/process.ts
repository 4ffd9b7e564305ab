import { messageOf, Refusal } from "./refusal.ts"

/* The one place that starts other programs. None of them goes through a shell. */

export type Env = Record<string, string | undefined>

export interface ProgramOptions {
  cwd?: string
  env?: Env
  stdin?: string
  signal?: AbortSignal | undefined
  /** The program is ended once it has printed more than this. */
  maxBytes?: number
  /** Exit codes besides 0 that are no failure, such as a search's for "no match". */
  okCodes?: readonly number[]
}

/** Runs a program, and gives what it printed. `name` is for the message if it fails. */
export async function outputOf(name: string, command: string[], options: ProgramOptions): Promise<Buffer> {
  const { stdin = "", maxBytes = Number.POSITIVE_INFINITY, okCodes = [], ...spawnOptions } = options
  try {
    const child = Bun.spawn(command, { ...spawnOptions, stdin: new Blob([stdin]), stderr: "pipe" })
    const complaint = child.stderr.text()
    const chunks: Uint8Array[] = []
    let size = 0
    for await (const chunk of child.stdout) {
      chunks.push(chunk)
      size += chunk.length
      if (size <= maxBytes) continue
      child.kill()
      return Buffer.concat(chunks)
    }
    const code = await child.exited
    if (code !== 0 && !okCodes.includes(code)) throw new Error((await complaint).trim())
    return Buffer.concat(chunks)
  } catch (error) {
    throw new Refusal(`${name} failed: ${messageOf(error)}`)
  }
}

/** For a quick program whose caller cannot wait. */
export function outputNow(command: string[], env: Env = process.env): string {
  return Bun.spawnSync(command, { env }).stdout.toString()
}

/** At most about `maxBytes` of it. */
export function bytesNow(command: string[], maxBytes: number): Buffer {
  return Bun.spawnSync(command, { maxBuffer: maxBytes, env: process.env }).stdout
}

export type Server = Bun.Subprocess<"pipe", "pipe", "pipe">

/** Starts a program in a process group of its own, so that Ctrl-C reaches only this process. */
export function startServer(command: string[], env: Env): Server {
  return Bun.spawn(command, { env, stdin: "pipe", stderr: "pipe", detached: process.platform !== "win32" })
}

/** Ends a server and all that it started. */
export async function endServer(server: Server): Promise<void> {
  try {
    if (process.platform === "win32") outputNow(["taskkill", "/pid", String(server.pid), "/t", "/f"])
    else process.kill(-server.pid, "SIGKILL")
  } catch {
    // It has ended already.
  }
  await server.exited
}
