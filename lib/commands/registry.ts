import { once } from "../base/memoised.ts"
import { unknownChoice } from "../base/refusal.ts"
import type { SettingsOwner } from "../config/parts.ts"
import type { Settings } from "../config/schema.ts"
import type { LoadedRun, Protocol, RunStore } from "../engine/index.ts"
import { READ_TOOLS } from "../tools/index.ts"
import { runTool } from "../tools/run.ts"
import type { PluginTool } from "../tools/tool.ts"
import type { Command, Context, Verbs } from "./command.ts"

/** A `moot` line runs with no call of the chat's model. A prompt goes to that model. */
export type Route = { line: string } | { prompt: string }

export interface SlashCommand {
  name: string
  description: string
  route(text: string, context: Pick<Context, "project" | "registry">): Route | Promise<Route>
}

/** An OpenCode agent. */
export interface Agent {
  name: string
  mode: "all" | "primary" | "subagent"
  prompt: string
  description?: string
  hidden?: boolean
  /** All the tools that it has. Without this it has the user's usual ones. */
  tools?: readonly PluginTool[]
  model?: string
  variant?: string | undefined
}

/** Runs in the background once a turn has ended, and gives what to post, if anything. */
export type AfterTurn = (context: Context) => Promise<string | null>

/** What one folder of `features/` adds to the product. It loads at every start, so its handlers and protocols load later. */
export interface Feature extends SettingsOwner {
  commands: Command[]
  protocol?(): Promise<Protocol>
  /** The tools of its own that its protocol gives to seats. A host has to know them from its start. */
  seatTools?: PluginTool[]
  /** Called when any run has finished or paused. */
  afterRun?(runs: RunStore, state: LoadedRun): Promise<void>
  /** Commands that only the MCP server needs. */
  mcpCommands?(): Promise<Command[]>
  slashCommands?: SlashCommand[]
  /** Folders in `skills/`. */
  skills?: string[]
  agents?(settings: Settings): Agent[]
  /** Called when OpenCode has loaded the plugin. */
  onStart?(settings: Settings): void
  /** Called before each turn of the chat's agent. */
  watchTurn?(context: Pick<Context, "project" | "settings">): Promise<AfterTurn | null>
  /** The `moot` line that an ordinary message asks for, if it does. */
  lineFor?(message: string): string | null
  /** A reminder to go with an ordinary message that seems to ask for the feature. */
  reminderFor?(message: string, agent: string | undefined): string | null
}

/** All that a newcomer is shown, in the order that work goes. */
export const DAILY_VERBS = ["ask", "debate", "plan", "solve", "review"]

export function listSlashCommands(features: readonly Feature[]): SlashCommand[] {
  const shortForm = ({ verb, slash, summary }: Command): SlashCommand[] =>
    slash ? [{ name: slash, description: summary, route: (text) => ({ line: `${verb} ${text}` }) }] : []
  const own = features.flatMap(({ commands, slashCommands = [] }) => [...commands.flatMap(shortForm), ...slashCommands])
  const description = `Several models on one question: ${DAILY_VERBS.join(", ")}`
  return [...own, { name: "moot", description, route: (line) => ({ line }) }]
}

/** All the features. Hosts know them through this alone. */
export class Registry implements Verbs {
  readonly seatTools: readonly PluginTool[]
  readonly verbs: ReadonlyMap<string, Command>
  readonly protocols = once(() => Promise.all(this.features.flatMap((feature) => feature.protocol?.() ?? [])))

  constructor(readonly features: readonly Feature[]) {
    this.seatTools = [...READ_TOOLS, runTool, ...features.flatMap(({ seatTools = [] }) => seatTools)]
    const commands = features.flatMap((feature) => feature.commands)
    this.verbs = new Map(commands.flatMap((command) => (command.verb ? [[command.verb, command]] : [])))
  }

  verb(name: string): Command {
    const command = this.verbs.get(name)
    if (!command) throw unknownChoice("verb", name, [...this.verbs.keys(), "help"])
    return command
  }

  async afterRun(runs: RunStore, state: LoadedRun): Promise<void> {
    for (const feature of this.features) await feature.afterRun?.(runs, state)
  }
}
