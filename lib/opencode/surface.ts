import { type Context, type Place, sourcesOf } from "../actions/action.ts"
import { type Tool, toolsWithout } from "../actions/tools.ts"
import { runLine } from "../actions/verbs.ts"
import { isRecord } from "../config/jsonc.ts"
import { settingsOrDefaults } from "../config/layers.ts"
import type { Feature } from "../config/schema.ts"
import { check } from "../rules/check.ts"
import { ricksMention } from "../rules/mention.ts"
import { asksForSeveralModels } from "../rules/nudge.ts"
import { messageOf, Refusal } from "../rules/refusal.ts"
import type { Allowance } from "../run/allowance.ts"
import type { Host } from "../run/host.ts"
import { inert } from "../views/text.ts"
import { projectAt } from "../workspace/project.ts"
import { READ_TOOL_NAMES, READ_TOOLS, type ReadToolName } from "../workspace/read-tools.ts"
import { type Agent, hiddenAgent, LAB_AGENT, labAgents, SEAT_AGENT } from "./agents.ts"
import { COMMANDS, type Command, type Route } from "./commands.ts"
import { SKILLS, type Skill } from "./skills.ts"

const NUDGE = "(If I am asking for several models' work, load the design-lab skill first.)"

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
  readonly place: Place
  readonly tools: Tool[]
  /** For seats alone. */
  readonly readTools = READ_TOOL_NAMES.map((name) => ({ name, ...READ_TOOLS[name] }))
  readonly commands: Command[]
  readonly agents: Agent[]
  readonly skills: Skill[]
  /** For the lead model's system prompt. */
  readonly hints: string[]
  /** What each chat's model may still spend, until the user's next message. */
  readonly #allowances = new Map<string, Allowance>()
  readonly #closing = new AbortController()
  readonly #working = new Set<Promise<unknown>>()

  constructor(
    directory: string,
    options: unknown,
    private readonly detached = false,
  ) {
    this.place = { project: projectAt(directory), options, env: process.env }
    const { disable } = settingsOrDefaults(sourcesOf(this.place))
    const isOn = ({ feature }: { feature: Feature | null }): boolean => !feature || !disable.includes(feature)
    this.tools = toolsWithout(disable)
    this.commands = COMMANDS.filter(isOn)
    this.skills = SKILLS.filter(isOn)
    const lab = isOn({ feature: "lab" }) ? labAgents(settingsOrDefaults(sourcesOf(this.place), "lab")) : []
    this.agents = [hiddenAgent(SEAT_AGENT), ...lab]
    this.hints = this.tools.flatMap(({ hint }) => hint ?? [])
    if (this.hints.length && settingsOrDefaults(sourcesOf(this.place), "advisor").advisor.debug)
      console.error("[moot advisor] ready")
  }

  /** The `moot` line that an ordinary message asks for by a mention, if it does. */
  lineOf(message: string): string | null {
    const task = this.commands.some(({ name }) => name === "ricks") ? ricksMention(message) : null
    return task === null ? null : `ricks ${task}`
  }

  /** A reminder of the lab, to go with an ordinary message that seems to ask for it. */
  nudgeFor(message: string, agent: string | undefined): string | null {
    return agent !== LAB_AGENT && this.agents.some(({ name }) => name === LAB_AGENT) && asksForSeveralModels(message)
      ? NUDGE
      : null
  }

  async route(command: Command, text: string): Promise<Route> {
    try {
      return await command.route(text, this.place.project.root)
    } catch (error) {
      // What a route can trip over is the log, and `doctor` says what is wrong with that.
      if (error instanceof Refusal) return { line: "doctor" }
      throw error
    }
  }

  /** A tool call of a model's own subagent, which belongs to no run. */
  readFor(tool: ReadToolName, input: unknown, host: Host, signal: AbortSignal): Promise<string> {
    return this.work("tool", host, signal, async (context) => {
      const { reader } = await (await import("../actions/venue.ts")).openVenue(context, "lab")
      return reader.call(tool, input, context.signal)
    })
  }

  userSpoke(chat: string): void {
    this.#allowances.delete(chat)
  }

  /** `chat` is the user's own, also where a subagent of it calls the tool. */
  async runTool(tool: Tool, given: unknown, host: Host, chat: string, signal: AbortSignal): Promise<string> {
    const input = withoutBlanks(given ?? {})
    // The verb behind a tool may take more than the tool offers.
    check(tool.schema, input, "Bad argument")
    const { Allowance } = await import("../run/allowance.ts")
    const allowance = this.#allowances.get(chat) ?? new Allowance("The runs for this message have")
    this.#allowances.set(chat, allowance)
    return (await this.work("tool", host, signal, (context) => tool.run(input, { ...context, allowance }))).text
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
      detached: this.detached,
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
