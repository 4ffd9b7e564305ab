import type { Hooks } from "@opencode-ai/plugin"
import { oneLine } from "../../../base/text.ts"
import { SEAT_AGENT } from "../agents.ts"
import type { PluginParts } from "../plugin-parts.ts"
import { isUntitled, titleFor } from "../titles.ts"
import { Session } from "./api.ts"
import { realDefault } from "./catalog.ts"
import { hostFor, type Instance } from "./host.ts"
import { RELAY, RELAY_AGENT, RELAY_HEADER, type Relay } from "./relay.ts"
import type { WaitingCommands } from "./waiting.ts"

type Message = Parameters<NonNullable<Hooks["chat.message"]>>[1]

/** `opencode run` puts quotes around an argument that has spaces. Around the text they are not the user's. */
function asTyped(args: string): string {
  if (!process.argv.includes("run")) return args
  return args.replace(/(?<=^|(?<!--[\w-]+) )"((?:[^"\\]|\\.)*)"$/s, (_, text: string) => text.replaceAll('\\"', '"'))
}

/** Sends this plugin's commands to the relay, and everything else past it. */
export function commandHooks(
  plugin: PluginParts,
  instance: Instance,
  relay: Relay,
  waiting: WaitingCommands,
): Required<Pick<Hooks, "command.execute.before" | "chat.message" | "chat.headers">> {
  const { api } = instance
  /** The command that each session's next message comes from. Null is one that goes to the chat's model. */
  const typed = new Map<string, { shown: string; line: string } | null>()

  /** An untitled session would pay a model for its title. */
  async function title(session: string, text: string): Promise<void> {
    const { title } = await api.call(Session, "GET", `/session/${session}`)
    if (isUntitled(title)) await api.send("PATCH", `/session/${session}`, { title: titleFor(text) })
  }

  async function divert({ message }: Message, shown: string, line: string): Promise<void> {
    const { sessionID: session, agent, model } = message
    const host = hostFor(instance, { session, agent, model })
    const run = (signal: AbortSignal): Promise<string> => plugin.runCommand(line, host, signal)
    // A stop cannot wait its turn behind the very run that it is meant to stop.
    const stopping = /^\s*stop\b/.test(line) ? run(new AbortController().signal) : null
    const arrival = Promise.withResolvers<void>()
    const toast = { message: `${oneLine(shown, 40)} waits until the chat is idle.`, variant: "info" }
    const isWanted = await waiting.untilIdle(session, arrival.promise, () => {
      if (!stopping) api.send("POST", "/tui/show-toast", toast).catch(() => {})
    })
    relay.queue(message.id, async (signal) => {
      arrival.resolve()
      return stopping ?? (isWanted ? run(signal) : "This was not run, since you interrupted the chat.")
    })
    message.time.created = Date.now()
    message.model = RELAY
    message.agent = RELAY_AGENT
    await title(session, shown)
  }

  return {
    async "command.execute.before"({ command: name, sessionID, arguments: args }, { parts }) {
      const command = plugin.commands.find((candidate) => candidate.name === name)
      if (!command) return void typed.set(sessionID, null)
      const text = asTyped(args)
      const route = await plugin.route(command, text)
      const shown = "line" in route ? `/${name} ${text}`.trim() : route.prompt
      typed.set(sessionID, "line" in route ? { shown, line: route.line } : null)
      // OpenCode has expanded @file and $-patterns in the text by now. What was typed stands instead.
      const part = parts.find((candidate) => candidate.type === "text")
      if (part) parts.splice(0, parts.length, { ...part, text: shown })
    },

    async "chat.message"({ sessionID }, output) {
      const { message } = output
      // A seat is known by its agent, whichever process or copy of this plugin asks it.
      if (message.agent === SEAT_AGENT) return
      if (output.parts.some((part) => !("synthetic" in part && part.synthetic))) plugin.userSpoke(sessionID)
      const command = typed.get(sessionID)
      typed.delete(sessionID)
      if (command) return divert(output, command.shown, command.line)
      const said = asTyped(
        output.parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : [])).join("\n"),
      )
      const line = command === undefined ? plugin.lineOf(said) : null
      const reminder = command === undefined ? plugin.reminderFor(said, message.agent) : null
      // In a child session the message was written by a model, not by the user.
      if ((line || reminder) && !(await api.call(Session, "GET", `/session/${sessionID}`)).parentID) {
        if (line) return divert(output, said, line)
        const last = output.parts.at(-1)
        if (reminder && last)
          output.parts.push({
            id: `${last.id}n`,
            sessionID,
            messageID: message.id,
            type: "text",
            text: reminder,
            synthetic: true,
          })
      }
      // With no `model` and no `provider` block, OpenCode takes the relay for its default.
      if (message.model.providerID === RELAY.providerID) message.model = (await realDefault(api)) ?? message.model
    },

    async "chat.headers"({ message, agent }, { headers }) {
      if (agent === RELAY_AGENT) headers[RELAY_HEADER] = message.id
    },
  }
}
