import { type Context, type Place, sourcesOf } from "../actions/action.ts"
import { type Tool, toolsWithout } from "../actions/tools.ts"
import { runLine } from "../actions/verbs.ts"
import { isRecord } from "../config/jsonc.ts"
import { settingsOrDefaults } from "../config/layers.ts"
import type { Feature } from "../config/schema.ts"
import { ricksMention } from "../rules/mention.ts"
import { asksForSeveralModels } from "../rules/nudge.ts"
import { messageOf, Refusal } from "../rules/refusal.ts"
import type { Host } from "../run/host.ts"
import { inert } from "../views/text.ts"
import { projectAt } from "../workspace/project.ts"
import { type Agent, hiddenAgent, LAB_AGENT, labAgents, SEAT_AGENT } from "./agents.ts"
import { COMMANDS, type Command, type Route } from "./commands.ts"
import { Reading } from "./reading.ts"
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
  readonly commands: Command[]
  readonly agents: Agent[]
  readonly skills: Skill[]
  /** For the lead model's system prompt. */
  readonly hints: string[]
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

  /** The guards of a model's own subagent. */
  async reading(host: Host): Promise<Reading> {
    const { openVenue } = await import("../actions/venue.ts")
    const { seatGuard, redact } = await this.work("tool", host, this.#closing.signal, (context) =>
      openVenue(context, "lab"),
    )
    return new Reading({ guard: seatGuard, redact }, this.place.project.directory)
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
