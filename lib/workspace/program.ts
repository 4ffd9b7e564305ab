import type { Env } from "../config/environment.ts"
import { messageOf, Refusal } from "../rules/refusal.ts"

interface Options {
  cwd?: string
  env: Env
  stdin?: string
}

/** Runs a program with no shell, and gives what it printed. `name` is for the message if it fails. */
export async function outputOf(name: string, command: string[], { stdin = "", ...options }: Options): Promise<string> {
  try {
    const child = Bun.spawn(command, { ...options, stdin: new Blob([stdin]), stderr: "pipe" })
    const [out, err, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited])
    if (code !== 0) throw new Error(err.trim())
    return out
  } catch (error) {
    throw new Refusal(`${name} failed: ${messageOf(error)}`)
  }
}
