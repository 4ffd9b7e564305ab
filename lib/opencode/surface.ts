import { type Context, sourcesOf } from "../actions/action.ts"
import { TOOLS, type Tool } from "../actions/tools.ts"
import { runLine, verbNamed } from "../actions/verbs.ts"
import { isRecord } from "../config/jsonc.ts"
import { settingsOrDefaults } from "../config/layers.ts"
import type { Feature } from "../config/schema.ts"
import { ricksMention } from "../rules/mention.ts"
import { messageOf, Refusal } from "../rules/refusal.ts"
import type { Host } from "../run/host.ts"
import { inert } from "../views/text.ts"
import { projectAt } from "../workspace/project.ts"

export interface Command {
  name: string
  feature: Feature | null
  description: string
  /** What stands before the user's text in the `moot` line that it runs. */
  verb: string
}

const COMMANDS: Command[] = [
  { name: "debate", feature: "discuss", description: verbNamed("debate").summary, verb: "debate" },
  { name: "discuss", feature: "discuss", description: verbNamed("discuss").summary, verb: "discuss" },
  { name: "ricks", feature: "ricks", description: verbNamed("ricks").summary, verb: "ricks" },
  {
    name: "moot",
    feature: null,
    description: "Past and running runs: list, show, resume, fork, stop, doctor…",
    verb: "",
  },
]

/** The hidden agent that every seat runs as. */
export const SEAT_AGENT = "moot-seat"

export function isOwnAgent(name: string): boolean {
  return name.startsWith("moot-")
}

/** Models fill in the optional arguments that they do not mean to use. */
function withoutBlanks(input: unknown): unknown {
  if (Array.isArray(input)) return input.map((item) => (isRecord(item) ? withoutBlanks(item) : item))
  if (!isRecord(input)) return input
  const given = Object.entries(input).filter(
    ([, value]) => value !== null && value !== "" && !(Array.isArray(value) && !value.length),
  )
  return Object.fromEntries(given.map(([key, value]) => [key, Array.isArray(value) ? withoutBlanks(value) : value]))
}

/** All that this plugin adds to OpenCode, described once. Each adapter registers it with its own host. */
export class Surface {
  readonly place: Pick<Context, "project" | "options" | "env">
  readonly tools: Tool[]
  readonly commands: Command[]
  /** For the lead model's system prompt. */
  readonly hints: string[]
  readonly #closing = new AbortController()
  readonly #working = new Set<Promise<unknown>>()

  constructor(directory: string, options: unknown) {
    this.place = { project: projectAt(directory), options, env: process.env }
    const { disable } = settingsOrDefaults(sourcesOf(this.place))
    const isOn = ({ feature }: { feature: Feature | null }): boolean => !feature || !disable.includes(feature)
    this.tools = TOOLS.filter(isOn)
    this.commands = COMMANDS.filter(isOn)
    this.hints = this.tools.flatMap(({ hint }) => hint ?? [])
    if (this.hints.length && settingsOrDefaults(sourcesOf(this.place), "advisor").advisor.debug)
      console.error("[moot advisor] ready")
  }

  /** The `moot` line that an ordinary message asks for by a mention, if it does. */
  lineOf(message: string): string | null {
    const task = this.commands.some(({ name }) => name === "ricks") ? ricksMention(message) : null
    return task === null ? null : `ricks ${task}`
  }

  async runTool(tool: Tool, input: unknown, host: Host, signal: AbortSignal): Promise<string> {
    return (await this.work("tool", host, signal, (context) => tool.run(withoutBlanks(input ?? {}), context))).text
  }

  /** What the chat shows for a `moot` line, whether it worked or not. */
  async runCommand(line: string, host: Host, signal: AbortSignal, onStart?: (run: string) => void): Promise<string> {
    const onEvent: Context["onEvent"] = (event, { id }) => "owner" in event && onStart?.(id)
    try {
      return (await this.work("chat", host, signal, (context) => runLine(line, { ...context, onEvent }))).text
    } catch (error) {
      return inert(error instanceof Refusal ? error.message : `moot failed: ${messageOf(error)}`)
    }
  }

  async work<T>(
    caller: Context["caller"],
    host: Host,
    signal: AbortSignal,
    task: (context: Context) => Promise<T>,
  ): Promise<T> {
    const working = task({
      ...this.place,
      caller,
      host: () => host,
      signal: AbortSignal.any([signal, this.#closing.signal]),
    })
    this.#working.add(working)
    try {
      return await working
    } finally {
      this.#working.delete(working)
    }
  }

  /** Pauses the runs under way, since their seats are about to lose their guards. */
  async close(): Promise<void> {
    this.#closing.abort()
    await Promise.allSettled(this.#working)
  }
}
