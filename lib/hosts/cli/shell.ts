import { resolve } from "node:path"
import { memoised } from "../../base/memoised.ts"
import { projectAt } from "../../base/project.ts"
import { messageOf, Refusal } from "../../base/refusal.ts"
import { withoutControls } from "../../base/text.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { EXIT } from "../../commands/command.ts"
import { contextFor } from "../../commands/context.ts"
import { type Call, parseCommandLine, runCall } from "../../commands/dispatch.ts"
import type { Place } from "../../config/layers.ts"
import { registry } from "../../features/index.ts"
import { HOOK_INDEX } from "../../workspace/git.ts"
import { formatForStream, isTerminal } from "./screen.ts"

/** Thrown by the first try at a verb, which runs here, when it gets as far as needing a model. */
class NeedsHost extends Error {}

const interrupt = new AbortController()

const locateShell = (): Place => ({ project: projectAt(process.cwd()), options: undefined, env: process.env })

/** A context whose `host()` throws `error`. */
function createHostlessContext(error: Error): Context {
  return contextFor(locateShell(), registry, {
    caller: "shell",
    // OpenCode sets both for all that it starts. Its own terminals are the user's.
    isModelsShell: process.env.OPENCODE === "1" && process.env.AGENT === "1" && !process.stdin.isTTY,
    signal: interrupt.signal,
    print: async (text) => void process.stdout.write(await formatForStream(process.stdout, text)),
    terminal: {
      watch: async (context) => (await import("../tui/watch.ts")).watch(context),
      mcp: async (context, seconds) => (await import("../mcp/server.ts")).serveMcp(context, seconds),
    },
    host() {
      throw error
    },
  })
}

let isInputLate = false
const LATE_INPUT =
  "Standard input came after the run had started without it, so the run was stopped. `--file -` waits for it."

/** Only the verbs that take files, or that say so, read standard input. */
async function readVerbInput(args: readonly string[]): Promise<Buffer | null> {
  const command = registry.verb(args[0] ?? "")
  const waits = command.readsInput?.(args) === true && !process.stdin.isTTY
  if (!command.args.files && !waits) return null
  const isAskedFor =
    waits || args.some((word, index) => word === "--file=-" || (word === "-" && args[index - 1] === "--file"))
  return (await import("./piped.ts")).readPiped(isAskedFor, () => {
    isInputLate = true
    interrupt.abort()
  })
}

async function runInOpenCode(call: Call, piped: Buffer | null): Promise<Reply> {
  const { PrivateOpenCode } = await import("../headless/client.ts")
  const { rememberSetup } = await import("./remembered-host.ts")
  using progress = (await import("./progress.ts")).startProgress()
  const { directory } = locateShell().project
  await using opencode = new PrivateOpenCode(directory)
  const job = { directory, call, piped: piped?.toString("base64"), isLive: isTerminal(process.stderr) }
  const { setup, ...reply } = await opencode.run(job, interrupt.signal, progress.show)
  if (setup) rememberSetup(locateShell(), setup)
  return reply
}

async function run(args: readonly string[]): Promise<Reply> {
  const readInput = memoised(readVerbInput)
  const withoutHost = async () => (await import("./remembered-host.ts")).recallHost(locateShell())
  const here = { ...createHostlessContext(new NeedsHost()), withoutHost, readInput: () => readInput(args) }
  const call = await parseCommandLine(args, here)
  if (!("verb" in call)) return call
  try {
    return await runCall(call, here)
  } catch (error) {
    if (!(error instanceof NeedsHost)) throw error
  }
  const { NoHost } = await import("../headless/client.ts")
  const piped = await readInput(args)
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => interrupt.abort())
  try {
    const reply = await runInOpenCode(call, piped)
    if (!reply.needsYes) return reply
    const { saysYes } = await import("./confirm.ts")
    if (await saysYes(reply.needsYes, interrupt.signal))
      return await runInOpenCode({ ...call, input: { ...call.input, yes: true } }, piped)
    return process.stdin.isTTY ? { ...reply, text: "Nothing was spent.\n" } : reply
  } catch (error) {
    if (!(error instanceof NoHost)) throw error
    // `doctor` has much to say even so. Every other verb fails with this error.
    return runCall(call, createHostlessContext(error))
  }
}

/** Git's variables for a hook would send every git command, and OpenCode's snapshots too, to the hook's repository and index. */
function leaveHookEnvironment(): void {
  const { GIT_INDEX_FILE } = process.env
  if (GIT_INDEX_FILE) process.env[HOOK_INDEX] = resolve(GIT_INDEX_FILE)
  for (const name of ["INDEX_FILE", "DIR", "WORK_TREE", "PREFIX", "COMMON_DIR"]) delete process.env[`GIT_${name}`]
}

/** Runs one `moot` command as this process. */
export async function shell(args: readonly string[]): Promise<void> {
  leaveHookEnvironment()
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may leave early.
    if (error.code === "EPIPE") process.exit()
    process.stderr.write(`moot: Cannot write the output: ${error.message}\n`)
    process.exit(EXIT.refused)
  })
  try {
    const reply = await run(args).finally(() => {
      if (isInputLate) throw new Refusal(LATE_INPUT)
    })
    process.stdout.write(reply.isVerbatim ? reply.text : await formatForStream(process.stdout, reply.text))
    process.exitCode = reply.exit ?? EXIT.ok
  } catch (error) {
    const told = error instanceof Refusal || !(error instanceof Error) ? messageOf(error) : error.stack
    process.stderr.write(`moot: ${withoutControls(told ?? "").trimEnd()}\n`)
    process.exitCode = EXIT.refused
  }
  if (interrupt.signal.aborted && !isInputLate) process.exitCode = EXIT.interrupted
}
