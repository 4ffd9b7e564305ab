import type { Hooks, Plugin, ToolDefinition } from "@opencode-ai/plugin"
import { takeShellJob } from "../shell-job.ts"
import { SEAT_AGENT, Surface } from "../surface.ts"
import { Api } from "./api.ts"
import { commandHooks } from "./commands.ts"
import { hostFor, type Instance } from "./host.ts"
import { RELAY_AGENT, Relay } from "./relay.ts"
import { seatHooks } from "./seat-hooks.ts"

export const server: Plugin = async ({ client, directory }, options): Promise<Hooks> => {
  const surface = new Surface(directory, options)
  const instance: Instance = { api: new Api(client), directory, instructions: [], seats: new Map() }
  const relay = new Relay()
  const seats = seatHooks(instance.seats)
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
      // OpenCode lists every subagent to the lead model, even a hidden one. A hidden primary agent costs it nothing.
      const hidden = (): object => ({ mode: "primary", hidden: true, prompt: "moot", permission: { "*": "deny" } })
      config.agent = { ...config.agent, [SEAT_AGENT]: { ...hidden() }, [RELAY_AGENT]: { ...hidden() } }
      const commands = surface.commands.map(({ name, description }) => [name, { description, template: "$ARGUMENTS" }])
      config.command = { ...config.command, ...Object.fromEntries(commands) }
    },

    async "tool.definition"({ toolID }, output) {
      const tool = surface.tools.find(({ name }) => name === toolID)
      if (tool) Object.assign(output, { jsonSchema: (await import("../tool-schema.ts")).jsonSchemaOf(tool) })
    },

    async "experimental.chat.system.transform"(input, output) {
      // Only an agent's own requests describe the environment. A title or a summary needs no hint.
      const [own] = output.system
      if (own?.includes("<env>")) output.system[0] = [own, ...surface.hints].join("\n")
      await seats["experimental.chat.system.transform"](input, output)
    },

    async event(input) {
      if (input.event.type === "session.idle") relay.drop(input.event.properties.sessionID)
      await seats.event(input)
    },
  }
}
