import type { Hooks, Plugin, ToolDefinition } from "@opencode-ai/plugin"
import * as v from "valibot"
import { hiddenAgent, isReader } from "../agents.ts"
import type { Reading } from "../reading.ts"
import { takeShellJob } from "../shell-job.ts"
import { Surface } from "../surface.ts"
import { Api } from "./api.ts"
import { commandHooks } from "./commands.ts"
import { hostFor, type Instance } from "./host.ts"
import { RELAY_AGENT, Relay } from "./relay.ts"
import { seatHooks } from "./seat-hooks.ts"

const WithSkills = v.object({ skills: v.optional(v.looseObject({ paths: v.optional(v.array(v.string()), []) }), {}) })

export const server: Plugin = async ({ client, directory }, options): Promise<Hooks> => {
  const surface = new Surface(directory, options)
  const instance: Instance = { api: new Api(client), directory, instructions: [], seats: new Map() }
  const relay = new Relay()
  const readers = new Map<string, Reading>()
  const seats = seatHooks(instance.seats, readers)
  takeShellJob(surface, async () => hostFor(instance, { session: null }))

  const tools = surface.tools.map((tool): [string, ToolDefinition] => [
    tool.name,
    {
      description: tool.description,
      args: {},
      execute: (input, { sessionID, messageID, abort }) =>
        surface.runTool(tool, input, hostFor(instance, { session: sessionID, message: messageID }), abort),
    },
  ])

  return {
    ...seats,
    ...commandHooks(surface, instance, relay),
    tool: Object.fromEntries(tools),
    dispose: () => surface.close(),

    async config(config) {
      instance.instructions = config.instructions ?? []
      relay.register(config)
      const agents = [...surface.agents, hiddenAgent(RELAY_AGENT)].map(({ name, tools, ...agent }) => {
        const permission = tools && { "*": "deny", ...Object.fromEntries(tools.map((tool) => [tool, "allow"])) }
        // The user may adjust an agent of ours, but not widen the tools of a restricted one.
        return [name, { ...agent, ...(agent.hidden ? {} : config.agent?.[name]), ...(permission && { permission }) }]
      })
      config.agent = { ...config.agent, ...Object.fromEntries(agents) }
      const { skills } = v.parse(WithSkills, config)
      Object.assign(config, {
        skills: { ...skills, paths: [...skills.paths, ...surface.skills.map(({ folder }) => folder)] },
      })
      const commands = surface.commands.map(({ name, description }) => [name, { description, template: "$ARGUMENTS" }])
      config.command = { ...config.command, ...Object.fromEntries(commands) }
    },

    async "tool.definition"({ toolID }, output) {
      const tool = surface.tools.find(({ name }) => name === toolID)
      if (tool) Object.assign(output, { jsonSchema: (await import("../tool-schema.ts")).jsonSchemaOf(tool) })
    },

    async "chat.params"(input, output) {
      const { sessionID, agent } = input
      if (isReader(agent) && !readers.has(sessionID))
        readers.set(sessionID, await surface.reading(hostFor(instance, { session: sessionID })))
      await seats["chat.params"](input, output)
    },

    async "experimental.chat.system.transform"(input, output) {
      // Only an agent's own requests describe the environment. A title or a summary needs no hint.
      const [own] = output.system
      if (own?.includes("<env>")) output.system[0] = [own, ...surface.hints].join("\n")
      await seats["experimental.chat.system.transform"](input, output)
    },

    async event(input) {
      if (input.event.type === "session.idle") {
        relay.drop(input.event.properties.sessionID)
        readers.delete(input.event.properties.sessionID)
      }
      await seats.event(input)
    },
  }
}
