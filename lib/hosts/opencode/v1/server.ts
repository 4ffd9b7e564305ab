import type { Hooks, Plugin, ToolDefinition } from "@opencode-ai/plugin"
import * as v from "valibot"
import type { Tool } from "../../../commands/tools.ts"
import type { PluginTool } from "../../../tools/tool.ts"
import { hiddenAgent, PluginParts } from "../plugin-parts.ts"
import { isSeatsFolder } from "../seats-folder.ts"
import { isShellServer, takeShellJobs } from "../shell-job.ts"
import { Api } from "./api.ts"
import type { Instance } from "./catalog.ts"
import { commandHooks } from "./commands.ts"
import { hostFor } from "./host.ts"
import { RELAY_AGENT, Relay } from "./relay.ts"
import { seatHooks } from "./seat-hooks.ts"
import { SeatsInstance } from "./seats-instance.ts"
import { WaitingCommands } from "./waiting.ts"

const WithSkills = v.object({ skills: v.optional(v.looseObject({ paths: v.optional(v.array(v.string()), []) }), {}) })

/** The instances that have this plugin, known by their client. Every copy of this module sees the same set. */
const SERVED = Symbol.for("opencode-moot.served")
const shared: typeof globalThis & { [SERVED]?: WeakSet<object> } = globalThis

/** Rules that end by hiding the seats' tools. OpenCode offers a plugin's tool to every agent that does not deny it. */
function denySeatTools(rules: unknown, tools: readonly PluginTool[]): object {
  const own = typeof rules === "string" ? { "*": rules } : (rules ?? {})
  return { ...own, ...Object.fromEntries(tools.map(({ name }) => [name, "deny"])) }
}

export const server: Plugin = async ({ client, directory }, options): Promise<Hooks> => {
  // The user's settings and the `moot` command may both name this plugin. The first copy has the user's options.
  shared[SERVED] ??= new WeakSet()
  if (shared[SERVED].has(client)) return {}
  shared[SERVED].add(client)

  const plugin = new PluginParts(directory, options)
  const api = new Api(client)
  const { project } = plugin.place
  const seatsInstance = new SeatsInstance(api, project)
  const instance: Instance = { api, plugin, seatsInstance, instructions: [] }
  const relay = new Relay()
  const waiting = new WaitingCommands(api)
  const seats = seatHooks(plugin.seats)
  const { onIdle, ...commands } = commandHooks(instance, relay, waiting)
  takeShellJobs(plugin, async () => hostFor(instance, { session: null }))

  const allTools = [...plugin.tools, ...plugin.seatTools]
  const defineTool = (tool: Tool | PluginTool): ToolDefinition => ({
    description: tool.description,
    args: {},
    execute(input, { sessionID: session, messageID: message, agent, abort: signal }) {
      // A subagent's own rules deny OpenCode's read tool, so a seat's tool goes by the default agent's.
      const host = hostFor(instance, plugin.isSeatTool(tool.name) ? { session } : { session, message })
      return plugin.callTool(tool.name, input, { session, agent, host, signal, readSession: (id) => api.session(id) })
    },
  })

  return {
    ...seats,
    ...commands,
    tool: Object.fromEntries(allTools.map((tool) => [tool.name, defineTool(tool)])),
    async dispose() {
      await plugin.close()
      await seatsInstance.dispose()
    },

    async config(config) {
      instance.instructions = config.instructions ?? []
      // Only seats work there, and they use none of these.
      if (isSeatsFolder(project.directory) || isShellServer)
        Object.assign(config, { snapshot: false, lsp: false, mcp: {} })
      seatsInstance.isWanted = config.snapshot !== false
      relay.register(config)
      for (const owner of [config, ...Object.values(config.agent ?? {})])
        if (owner && (owner === config || owner.permission))
          owner.permission = denySeatTools(owner.permission, plugin.seatTools)
      const agents = [...plugin.agents, hiddenAgent(RELAY_AGENT)].map(({ name, tools, ...agent }) => {
        const permission = tools && { "*": "deny", ...Object.fromEntries(tools.map((tool) => [tool.name, "allow"])) }
        // The user may adjust an agent of ours, but not widen the tools of a restricted one.
        return [name, { ...agent, ...(agent.hidden ? {} : config.agent?.[name]), ...(permission && { permission }) }]
      })
      config.agent = { ...config.agent, ...Object.fromEntries(agents) }
      const { skills } = v.parse(WithSkills, config)
      const paths = [...skills.paths, ...plugin.skills.map(({ folder }) => folder)]
      Object.assign(config, { skills: { ...skills, paths } })
      const commands = plugin.commands.map(({ name, description }) => [name, { description, template: "$ARGUMENTS" }])
      config.command = { ...config.command, ...Object.fromEntries(commands) }
    },

    async "tool.definition"({ toolID }, output) {
      const tool = allTools.find(({ name }) => name === toolID)
      if (tool) Object.assign(output, { jsonSchema: (await import("../tool-schema.ts")).jsonSchemaOf(tool) })
    },

    async "experimental.chat.system.transform"(input, output) {
      // Only an agent's own requests describe the environment. A title or a summary needs no hint.
      const [own] = output.system
      if (own?.includes("<env>")) output.system[0] = [own, ...plugin.hints].join("\n")
      await seats["experimental.chat.system.transform"](input, output)
    },

    async event(input) {
      const { event } = input
      if (event.type === "session.error" && event.properties.error?.name === "MessageAbortedError") {
        const session = event.properties.sessionID ?? ""
        waiting.interrupted(session)
        Object.assign(plugin.chats.known(session) ?? {}, { wasInterrupted: true })
      }
      if (event.type === "session.idle") onIdle(event.properties.sessionID).catch(() => {})
      if (event.type === "session.deleted") plugin.chats.deleted(event.properties.info.id)
      await seats.event(input)
    },
  }
}
