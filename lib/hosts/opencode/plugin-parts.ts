import { projectAt } from "../../base/project.ts"
import { messageOf, Refusal } from "../../base/refusal.ts"
import { oneLine, withoutControls } from "../../base/text.ts"
import type { Background, Context, LiveChat, Reply } from "../../commands/command.ts"
import { contextFor } from "../../commands/context.ts"
import { runLine } from "../../commands/dispatch.ts"
import type { Agent, Feature, Route, SlashCommand } from "../../commands/registry.ts"
import { listSlashCommands } from "../../commands/registry.ts"
import { type Tool, toolsOf, withoutBlanks } from "../../commands/tools.ts"
import { type Place, SettingsReader } from "../../config/layers.ts"
import type { Host } from "../../engine/index.ts"
import { registry } from "../../features/index.ts"
import type { Wanted } from "../../inputs/wanted.ts"
import { callTool } from "../../tools/tool.ts"
import { Chats, type HostFile } from "./chats.ts"
import type { SeatTurn } from "./seat.ts"
import { SEAT_AGENT } from "./seat.ts"
import { findSharedSeats, isSeatsFolder } from "./seats-folder.ts"
import { type Skill, skillNamed } from "./skills.ts"

/** OpenCode lists every subagent to the chat's model, even a hidden one. A hidden primary agent costs it nothing. */
export function hiddenAgent(name: string): Agent {
  return { name, mode: "primary", hidden: true, prompt: "moot", tools: [] }
}

/** What goes with a line that the user typed. */
export interface Typed {
  files: readonly HostFile[]
  /** `notices` say where the run departs from what the user set, such as a model that is not connected. */
  onStart?(run: string, notices: readonly string[]): void
  /** Missing where OpenCode ends with the command. */
  chat: LiveChat | undefined
}

export interface ToolCaller {
  session: string
  agent: string | undefined
  host: Host
  signal: AbortSignal
  readSession(id: string): Promise<{ parentID?: string | undefined }>
}

/** The user's own chat, above any subagents' sessions. */
async function findChat(call: ToolCaller, session = call.session): Promise<string> {
  const { parentID } = await call.readSession(session)
  return parentID ? findChat(call, parentID) : session
}

async function toWanted(files: readonly HostFile[] = []): Promise<Wanted[]> {
  const { wantedByUrl } = await import("../../inputs/wanted.ts")
  return files.map(({ url, name }) => wantedByUrl(url, name))
}

function failureText(error: unknown): string {
  return withoutControls(error instanceof Refusal ? error.message : `moot failed: ${messageOf(error)}`)
}

/** All that this plugin adds to OpenCode, described once. Each adapter registers it with its own host. */
export class PluginParts {
  readonly place: Place
  readonly tools: Tool[]
  /** For seats alone. */
  readonly seatTools = registry.seatTools
  readonly commands: SlashCommand[]
  readonly agents: Agent[]
  /** The switch of the feature that each agent is from. */
  readonly #switchOfAgent = new Map<string | undefined, string | undefined>()
  readonly skills: Skill[]
  /** For the lead model's system prompt. */
  readonly hints: string[]
  readonly chats = new Chats()
  /** The turns under way, by session. */
  readonly seats: Map<string, SeatTurn>
  readonly #features: Feature[]
  readonly #closing = new AbortController()
  readonly #working = new Set<Promise<unknown>>()

  constructor(
    directory: string,
    options: unknown,
    private readonly detached = false,
  ) {
    this.place = { project: projectAt(directory), options, env: process.env }
    this.seats = findSharedSeats(this.place.project.directory)
    const settings = new SettingsReader(this.place, registry.features)
    const { disable } = settings.loadOrDefaults()
    const enabled = registry.features.filter((feature) => !feature.switch || !disable.includes(feature.switch))
    // OpenCode prepares every tool, agent and skill for each request, and in the seats' folder nobody could use them.
    const features = isSeatsFolder(this.place.project.directory) ? [] : enabled
    this.#features = features
    this.tools = toolsOf(features)
    this.commands = listSlashCommands(features)
    this.skills = features.flatMap(({ skills = [] }) => skills.map(skillNamed))
    this.agents = [hiddenAgent(SEAT_AGENT)]
    for (const feature of features) {
      for (const agent of feature.agents?.(settings.loadOrDefaults(feature.switch)) ?? []) {
        this.agents.push(agent)
        this.#switchOfAgent.set(agent.name, feature.switch)
      }
    }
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

  /** The seats' tools that an agent of this plugin has outside any run. Undefined for one with the user's usual tools. */
  toolsOfAgent(agent: string | undefined): string[] | undefined {
    return this.agents.find(({ name }) => name === agent)?.tools?.map(({ name }) => name)
  }

  readonly isSeatTool = (tool: string): boolean => this.seatTools.some(({ name }) => name === tool)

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

  /** A seat's tool runs in the seat's turn, and any other with the allowance of the user's latest message. */
  async callTool(name: string, input: unknown, call: ToolCaller): Promise<string> {
    const turn = this.seats.get(call.session)
    if (turn) return turn.useTool(name, input)
    const tool = this.tools.find((each) => each.name === name)
    if (!tool) return this.#callAsSubagent(name, input, call)

    const { Allowance } = await import("../../engine/index.ts")
    const state = this.chats.of(await findChat(call))
    state.allowance ??= new Allowance("The runs for this message have")
    const extras = { allowance: state.allowance, attached: await toWanted(state.handedOver) }
    const run = (context: Context): Promise<Reply> => tool.run(withoutBlanks(input ?? {}), { ...context, ...extras })
    return (await this.work("tool", call.host, call.signal, run)).text
  }

  /** A model's own subagent belongs to no run. */
  async #callAsSubagent(name: string, input: unknown, { agent, host, signal }: ToolCaller): Promise<string> {
    const tool = this.seatTools.find((each) => each.name === name)
    if (!tool || !this.toolsOfAgent(agent)?.includes(name)) throw new Error(`You cannot use ${name}.`)
    const { openEnvironment } = await import("../../engine/index.ts")
    return this.work("tool", host, signal, async (context) => {
      const { workspaces } = await openEnvironment(context, this.#switchOfAgent.get(agent))
      return (await callTool(tool, input, await workspaces.open(), context.signal)).text
    })
  }

  /** What the chat shows for a `moot` line, whether it worked or not, and what goes on after that. */
  runCommand(line: string, host: Host, signal: AbortSignal, { files, onStart, chat: given }: Typed): Promise<Reply> {
    const onEvent: Context["onEvent"] = (event, { id, input }) => {
      const notices = input.notices.map((notice) => oneLine(notice))
      if ("owner" in event) onStart?.(id, notices)
    }
    const ending = this.#ending(host)
    const chat: LiveChat | undefined = given && {
      prompt: async (text) => !ending.aborted && given.prompt(text),
      perform: (job) => given.perform((own) => this.#tracked(job(AbortSignal.any([own, ending]))).catch(failureText)),
    }
    const run = async (context: Context): Promise<Reply> => {
      const background = given && this.#background(ending, given)
      return runLine(line, { ...context, onEvent, attached: await toWanted(files), background, chat })
    }
    return this.work("chat", host, signal, run).catch((error: unknown) => ({ text: failureText(error) }))
  }

  /** The chat's agent is about to take a turn. */
  async turnBegins(chat: string): Promise<void> {
    const state = this.chats.of(chat)
    const isCovered = state.wasInterrupted && state.afterTurns.length > 0
    state.wasInterrupted = false
    if (isCovered) return
    const context = { project: this.place.project, settings: new SettingsReader(this.place, registry.features) }
    const watchers = await Promise.all(this.#features.map((feature) => feature.watchTurn?.(context)))
    const waiting = watchers.flatMap((watcher) => watcher ?? [])
    // Messages that are sent into one turn have one end between them.
    if (waiting.length) state.afterTurns = [...state.afterTurns.slice(0, 1), waiting]
  }

  turnEnded(id: string, host: () => Host, chat: LiveChat): void {
    const state = this.chats.known(id)
    if (!state?.afterTurns.length || state.wasInterrupted) return
    const ending = this.#ending(host())
    for (const afterTurn of state.afterTurns.shift() ?? []) {
      const working = (state.watching ?? Promise.resolve()).then(() => this.work("chat", host(), ending, afterTurn))
      state.watching = working.catch(() => {})
      this.#background(ending, chat).deliver(working.then((text) => text ?? ""))
    }
  }

  /** Aborts when a run has nobody left to work for. */
  #ending(host: Host): AbortSignal {
    return AbortSignal.any([this.#closing.signal, ...(host.chat ? [this.chats.of(host.chat).deleted.signal] : [])])
  }

  #background(signal: AbortSignal, chat: LiveChat): Background {
    const deliver = (text: Promise<string>): void => {
      const posting = this.#tracked(text.catch(failureText)).then((output) =>
        output && !signal.aborted ? chat.perform(async () => output) : undefined,
      )
      // The result is in the log, whatever has become of the chat.
      posting.catch(() => {})
    }
    return { signal, deliver }
  }

  #tracked<T>(working: Promise<T>): Promise<T> {
    this.#working.add(working)
    return working.finally(() => this.#working.delete(working))
  }

  work<T>(
    caller: Context["caller"],
    host: Host,
    stop: AbortSignal,
    task: (context: Context) => Promise<T>,
  ): Promise<T> {
    const signal = AbortSignal.any([stop, this.#ending(host)])
    const given = { caller, detached: this.detached, host: () => host, signal }
    return this.#tracked(task(contextFor(this.place, registry, given)))
  }

  get isClosed(): boolean {
    return this.#closing.signal.aborted
  }

  /** Pauses the runs under way, since their seats are about to lose their guards. */
  async close(): Promise<void> {
    this.#closing.abort()
    await Promise.allSettled(this.#working)
  }
}
