import { createInterface } from "node:readline/promises"
import { readPiped } from "./piped.ts"
import { formatForStream } from "./screen.ts"

async function readAnswer(question: string, signal: AbortSignal): Promise<string> {
  if (!process.stdin.isTTY) return String((await readPiped(false, () => {})) ?? "")
  process.stderr.write(`${await formatForStream(process.stderr, question)}\n`)
  const terminal = createInterface({ input: process.stdin, output: process.stderr })
  const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")))
  const typed = terminal.question("Go on? [y/N] ", { signal }).catch(() => "")
  return Promise.race([typed, closed]).finally(() => terminal.close())
}

/** Asks on a terminal. Anywhere else, a yes counts only if it was piped in. */
export async function saysYes(question: string, signal: AbortSignal): Promise<boolean> {
  return /^y(?:es)?$/i.test((await readAnswer(question, signal)).trim())
}
