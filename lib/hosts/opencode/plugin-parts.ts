import { projectAt } from "../../base/project.ts"
import { messageOf, Refusal } from "../../base/refusal.ts"
import { withoutControls } from "../../base/text.ts"
import type { Context } from "../../commands/context.ts"
import { contextFor } from "../../commands/context.ts"
import { runLine } from "../../commands/dispatch.ts"
import type { Agent, Feature, Route, SlashCommand } from "../../commands/registry.ts"
import type { Tool } from "../../commands/tools.ts"
import { toolsOf } from "../../commands/tools.ts"
import { isRecord } from "../../config/jsonc.ts"
import type { Place } from "../../config/layers.ts"
import { SettingsReader } from "../../config/layers.ts"
import type { Allowance } from "../../engine/allowance.ts"
import type { Host } from "../../engine/host.ts"
import { registry } from "../../features/index.ts"
import type { ReadToolName } from "../../workspace/read-tools.ts"
import { READ_TOOL_NAMES, READ_TOOLS } from "../../workspace/read-tools.ts"
import { hiddenAgent, SEAT_AGENT } from "./agents.ts"
import type { Skill } from "./skills.ts"
import { skillNamed } from "./skills.ts"

const MOOT_COMMAND: SlashCommand = {
  name: "moot",
  description: "Past and running runs: list, show, resume, fork, stop, doctor…",
  route: (line) => ({ line }),
}

function slashCommandsOf({ commands, slashCommands = [] }: Feature): SlashCommand[] {
  const shortForms = commands.flatMap(({ verb, slash, summary }): SlashCommand[] =>
    slash ? [{ name: slash, description: summary, route: (text) => ({ line: `${verb} ${text}` }) }] : [],
  )
  return [...shortForms, ...slashCommands]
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
export class PluginParts {
  readonly place: Place
  readonly tools: Tool[]
  /** For seats alone. */
  readonly readTools = READ_TOOL_NAMES.map((name) => ({ name, ...READ_TOOLS[name] }))
  readonly commands: SlashCommand[]
  readonly agents: Agent[]
  readonly skills: Skill[]
  /** For the lead model's system prompt. */
  readonly hints: string[]
  /** What each chat's model may still spend, until the user's next message. */
  readonly #allowances = new Map<string, Allowance>()
  readonly #features: Feature[]
  readonly #closing = new AbortController()
  readonly #working = new Set<Promise<unknown>>()

  constructor(
    directory: string,
    options: unknown,
    private readonly detached = false,
  ) {
    this.place = { project: projectAt(directory), options, env: process.env }
    const settings = new SettingsReader(this.place)
    const { disable } = settings.loadOrDefaults()
    const features = registry.features.filter((feature) => !feature.switch || !disable.includes(feature.switch))
    this.#features = features
    this.tools = toolsOf(features)
    this.commands = [...features.flatMap(slashCommandsOf), MOOT_COMMAND]
    this.skills = features.flatMap(({ skills = [] }) => skills.map(skillNamed))
    this.agents = [
      hiddenAgent(SEAT_AGENT),
      ...features.flatMap((feature) => feature.agents?.(settings.loadOrDefaults(feature.switch)) ?? []),
    ]
    this.hints = this.tools.flatMap(({ hint }) => hint ?? [])
    for (const feature of features) feature.onStart?.(settings.loadOrDefaults(feature.switch))
  }

  /** The `moot` line that an ordinary message asks for by a mention, if it does. */
  lineOf(message: string): string | null {
    return this.#features.map((feature) => feature.lineFor?.(message)).find(Boolean) ?? null
  }

  reminderFor(message: string, agent: string | undefined): string | null {
    return this.#features.map((feature) => feature.reminderFor?.(message, agent)).find(Boolean) ?? null
  }

  /** An agent that users call directly, and that has a seat's tools. */
  isReader(agent: string | undefined): boolean {
    return this.agents.some(({ name, tools }) => name === agent && tools === "read")
  }

  /** Such an agent takes no seat. */
  readonly isOwnAgent = (agent: string): boolean =>
    agent.startsWith("moot-") || this.agents.some(({ name }) => name === agent)

  async route(command: SlashCommand, text: string): Promise<Route> {
    try {
      return await command.route(text, { project: this.place.project, registry })
    } catch (error) {
      // What a route can trip over is the log, and `doctor` says what is wrong with that.
      if (error instanceof Refusal) return { line: "doctor" }
      throw error
    }
  }

  /** A tool call of a model's own subagent, which belongs to no run. */
  readFor(tool: ReadToolName, input: unknown, host: Host, signal: AbortSignal): Promise<string> {
    return this.work("tool", host, signal, async (context) => {
      const { reader } = await (await import("../../engine/environment.ts")).openEnvironment(context, "lab")
      return reader.call(tool, input, context.signal)
    })
  }

  userSpoke(chat: string): void {
    this.#allowances.delete(chat)
  }

  /** `chat` is the user's own, also where a subagent of it calls the tool. */
  async runTool(tool: Tool, given: unknown, host: Host, chat: string, signal: AbortSignal): Promise<string> {
    const input = withoutBlanks(given ?? {})
    const { Allowance } = await import("../../engine/allowance.ts")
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
      return withoutControls(error instanceof Refusal ? error.message : `moot failed: ${messageOf(error)}`)
    }
  }

  async work<T>(
    caller: Context["caller"],
    host: Host,
    signal: AbortSignal,
    task: (context: Context) => Promise<T>,
  ): Promise<T> {
    const working = task(
      contextFor(this.place, registry, {
        caller,
        detached: this.detached,
        host: () => host,
        signal: AbortSignal.any([signal, this.#closing.signal]),
      }),
    )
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
