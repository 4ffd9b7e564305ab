import type { Env } from "../config/environment.ts"
import { messageOf, Refusal } from "../rules/refusal.ts"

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

/** Runs a program with no shell, and gives what it printed. `name` is for the message if it fails. */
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
