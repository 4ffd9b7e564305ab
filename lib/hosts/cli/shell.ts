import { projectAt } from "../../base/project.ts"
import { messageOf, Refusal } from "../../base/refusal.ts"
import { withoutControls } from "../../base/text.ts"
import type { Context, Reply } from "../../commands/context.ts"
import { contextFor } from "../../commands/context.ts"
import { runLine } from "../../commands/dispatch.ts"
import { EXIT } from "../../engine/protocol.ts"
import { registry } from "../../features/index.ts"
import { shownOn } from "./screen.ts"

/** Thrown by the first try at a verb, which runs here, when it gets as far as needing a model. */
class NeedsHost extends Error {}

const interrupt = new AbortController()

function contextWithout(host: Error): Context {
  return contextFor({ project: projectAt(process.cwd()), options: undefined, env: process.env }, registry, {
    caller: "shell",
    // OpenCode sets both for all that it starts. Its own terminals are the user's.
    isModelsShell: process.env.OPENCODE === "1" && process.env.AGENT === "1" && !process.stdin.isTTY,
    signal: interrupt.signal,
    print: async (text) => void process.stdout.write(await shownOn(process.stdout, text)),
    terminal: {
      watch: async (context) => (await import("../tui/watch.ts")).watch(context),
      mcp: async (context) => (await import("../mcp/server.ts")).serveMcp(context),
    },
    host() {
      throw host
    },
  })
}

let isInputLate = false
const LATE_INPUT =
  "Standard input came after the run had started without it, so the run was stopped. `--file -` waits for it."

/** Only the verbs that take files read standard input. */
async function pipedFor(args: readonly string[]): Promise<Buffer | null> {
  if (!registry.verb(args[0] ?? "").args.files) return null
  const isAskedFor = args.some((word, index) => word === "--file=-" || (word === "-" && args[index - 1] === "--file"))
  return (await import("./piped.ts")).readPiped(isAskedFor, () => {
    isInputLate = true
    interrupt.abort()
  })
}

async function run(args: readonly string[]): Promise<Reply> {
  try {
    return await runLine(args, contextWithout(new NeedsHost()))
  } catch (error) {
    if (!(error instanceof NeedsHost)) throw error
  }
  const { NoHost, runHeadless } = await import("./headless.ts")
  const piped = await pipedFor(args)
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => interrupt.abort())
  try {
    const inOpenCode = (...more: string[]): Promise<Reply> =>
      runHeadless({ args: [...args, ...more], piped: piped?.toString("base64") }, interrupt.signal)
    const reply = await inOpenCode()
    if (!reply.needsYes) return reply
    const { saysYes } = await import("./confirm.ts")
    if (await saysYes(reply.needsYes, interrupt.signal)) return await inOpenCode("--yes")
    return process.stdin.isTTY ? { ...reply, text: "Nothing was spent.\n" } : reply
  } catch (error) {
    if (!(error instanceof NoHost)) throw error
    // `doctor` has much to say even so. Every other verb fails with this error.
    return runLine(args, contextWithout(error))
  }
}

/** Runs one `moot` command as this process. */
export async function shell(args: readonly string[]): Promise<void> {
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may leave early.
    if (error.code === "EPIPE") process.exit()
    process.stderr.write(`moot: Cannot write the output: ${error.message}\n`)
    process.exit(EXIT.refused)
  })
  try {
    const {
      text,
      isVerbatim,
      exit = EXIT.ok,
    } = await run(args).finally(() => {
      if (isInputLate) throw new Refusal(LATE_INPUT)
    })
    process.stdout.write(isVerbatim ? text : await shownOn(process.stdout, text))
    process.exitCode = exit
  } catch (error) {
    const told = error instanceof Refusal || !(error instanceof Error) ? messageOf(error) : error.stack
    process.stderr.write(`moot: ${withoutControls(told ?? "").trimEnd()}\n`)
    process.exitCode = EXIT.refused
  }
  if (interrupt.signal.aborted && !isInputLate) process.exitCode = EXIT.interrupted
}
