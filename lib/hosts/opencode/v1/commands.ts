import type { Hooks } from "@opencode-ai/plugin"
import * as v from "valibot"
import { oneLine } from "../../../base/text.ts"
import type { LiveChat } from "../../../commands/command.ts"
import type { HostFile } from "../chats.ts"
import { titleIfUnnamed } from "../chats.ts"
import { SEAT_AGENT } from "../seat.ts"
import { ModelRef } from "./api.ts"
import { type Instance, realDefault } from "./catalog.ts"
import { hostFor } from "./host.ts"
import { type Job, RELAY, RELAY_AGENT, RELAY_HEADER, type Relay } from "./relay.ts"
import type { WaitingCommands } from "./waiting.ts"

type Message = Parameters<NonNullable<Hooks["chat.message"]>>[1]

/** `opencode run` ends with its one message. */
const isOneOff = (): boolean => process.argv.includes("run")

function filesIn(parts: Message["parts"]): HostFile[] {
  return parts.flatMap((part) => (part.type === "file" ? [{ url: part.url, name: part.filename }] : []))
}

const Answer = v.object({ info: v.object({ finish: v.optional(v.string()), error: v.optional(v.unknown()) }) })

interface TypedCommand {
  shown: string
  /** Null for a command that goes to the chat's model. */
  line: string | null
  files: HostFile[]
  /** A step of `review --fix`, which reviews the turn itself. */
  isOwnPrompt?: boolean
}

/** `opencode run` puts quotes around an argument that has spaces. Around the text they are not the user's. */
function asTyped(args: string): string {
  if (!isOneOff()) return args
  return args.replace(/(?<=^|(?<!--[\w-]+) )"((?:[^"\\]|\\.)*)"$/s, (_, text: string) => text.replaceAll('\\"', '"'))
}

/** Sends this plugin's commands to the relay, and everything else past it. */
export function commandHooks(instance: Instance, relay: Relay, waiting: WaitingCommands) {
  const { api, plugin } = instance
  /** The command that each session's next message comes from. Null is another plugin's, or the user's own. */
  const typed = new Map<string, TypedCommand | null>()
  /** The agent and the model of each chat's latest message. */
  const chosen = new Map<string, Pick<Message["message"], "agent" | "model">>()
  /** The jobs that are on their way into a chat, by the text of the message that each will answer. */
  const jobs = new Map<string, Job>()

  function toast(message: string, variant: "info" | "warning"): void {
    api.send("POST", "/tui/show-toast", { message, variant }).catch(() => {})
  }

  /** Has the relay answer a message, once the chat is idle. `job` is told if the user interrupted it meanwhile. */
  async function toRelay(
    { message }: Message,
    job: (signal: AbortSignal, wasInterrupted: boolean) => Promise<string>,
    onWait?: () => void,
  ): Promise<void> {
    const arrival = Promise.withResolvers<void>()
    const isWanted = await waiting.untilIdle(message.sessionID, arrival.promise, onWait)
    relay.queue(message.id, (signal) => {
      arrival.resolve()
      return job(signal, !isWanted)
    })
    message.time.created = Date.now()
    message.model = RELAY
    message.agent = RELAY_AGENT
  }

  /** A message names the chat's own agent and model, since any others would stick to the session. */
  async function messageFor(session: string, part: object): Promise<object> {
    await waiting.idle(session)
    const { agent, model } = chosen.get(session) ?? {}
    const { variant, ...name } = v.parse(ModelRef, model)
    return { agent, model: name, variant: variant ?? undefined, parts: [{ type: "text", ...part }] }
  }

  function liveChat(session: string): LiveChat {
    return {
      async prompt(text) {
        const body = await messageFor(session, { text })
        typed.set(session, { shown: text, line: null, files: [], isOwnPrompt: true })
        const { info } = await api.call(Answer, "POST", `/session/${session}/message`, body)
        return info.finish === "stop" && !info.error
      },
      async perform(job) {
        const text = `(The result of a moot run follows. Ref ${crypto.randomUUID().slice(0, 8)})`
        const done = Promise.withResolvers<void>()
        jobs.set(text, (signal) => job(signal).finally(done.resolve))
        await api.send("POST", `/session/${session}/prompt_async`, await messageFor(session, { text, synthetic: true }))
        await done.promise
      },
    }
  }

  async function divert(output: Message, shown: string, line: string, files: HostFile[]): Promise<void> {
    const { sessionID: session, agent, model } = output.message
    const host = hostFor(instance, { session, agent, model })
    const run = async (signal: AbortSignal): Promise<string> => {
      const reply = await plugin.runCommand(line, host, signal, {
        files,
        onStart: (_, notices) => notices.length && toast(notices.join(" "), "warning"),
        chat: isOneOff() ? undefined : liveChat(session),
      })
      // It cannot be waited for here: the chat is busy until this reply has been given.
      if (!signal.aborted) reply.afterwards?.().catch(() => {})
      return reply.text
    }
    // A stop cannot wait its turn behind the very run that it is meant to stop.
    const stopping = /^\s*stop\b/.test(line) ? run(new AbortController().signal) : null
    const answer = async (signal: AbortSignal, wasInterrupted: boolean): Promise<string> =>
      stopping ?? (wasInterrupted ? "This was not run, since you interrupted the chat." : run(signal))
    await toRelay(
      output,
      answer,
      () => stopping ?? toast(`${oneLine(shown, 40)} waits until the chat is idle.`, "info"),
    )
    // An untitled session would pay a model for its title.
    const title = titleIfUnnamed((await api.session(session)).title, shown)
    if (title !== null) await api.send("PATCH", `/session/${session}`, { title })
  }

  return {
    async onIdle(session) {
      if (!plugin.chats.known(session)?.afterTurns.length) return
      if ((await api.session(session)).parentID) return
      plugin.turnEnded(session, () => hostFor(instance, { session, ...chosen.get(session) }), liveChat(session))
    },

    async "command.execute.before"({ command: name, sessionID, arguments: args }, { parts }) {
      const command = plugin.commands.find((candidate) => candidate.name === name)
      if (!command) return void typed.set(sessionID, null)
      const text = asTyped(args)
      const route = await plugin.route(command, text)
      const shown = "line" in route ? `/${name} ${text}`.trim() : route.prompt
      typed.set(sessionID, { shown, line: "line" in route ? route.line : null, files: filesIn(parts) })
      // OpenCode has expanded @file and $-patterns in the text by now. What was typed stands instead.
      const part = parts.find((candidate) => candidate.type === "text")
      const forModel = "line" in route ? [] : parts.filter(({ type }) => type === "file")
      if (part) parts.splice(0, parts.length, { ...part, text: shown }, ...forModel)
    },

    async "chat.message"({ sessionID }, output) {
      const { message } = output
      // A seat is known by its agent, whichever process or copy of this plugin asks it.
      if (message.agent === SEAT_AGENT) return
      const [first] = output.parts
      const job = first?.type === "text" ? jobs.get(first.text) : undefined
      if (first?.type === "text" && job) {
        jobs.delete(first.text)
        return toRelay(output, job)
      }
      chosen.set(sessionID, { agent: message.agent, model: message.model })
      const command = typed.get(sessionID)
      typed.delete(sessionID)
      if (output.parts.some((part) => !("synthetic" in part && part.synthetic)))
        plugin.chats.userSpoke(sessionID, command?.line === null ? command.files : undefined)
      if (command?.line != null) return divert(output, command.shown, command.line, command.files)
      const texts = output.parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : []))
      const said = asTyped(texts.join("\n"))
      const line = command === undefined ? plugin.lineOf(said) : null
      const reminder = command === undefined ? plugin.reminderFor(said, message.agent) : null
      // In a child session the message was written by a model, not by the user.
      if ((line || reminder) && !(await api.session(sessionID)).parentID) {
        if (line) return divert(output, said, line, filesIn(output.parts))
        const last = output.parts.at(-1)
        const place = { sessionID, messageID: message.id }
        if (reminder && last)
          output.parts.push({ id: `${last.id}n`, ...place, type: "text", text: reminder, synthetic: true })
      }
      if (!command?.isOwnPrompt && !isOneOff()) await plugin.turnBegins(sessionID)
      // With no `model` and no `provider` block, OpenCode takes the relay for its default.
      if (message.model.providerID === RELAY.providerID) message.model = (await realDefault(api)) ?? message.model
    },

    async "chat.headers"({ message, agent }, { headers }) {
      if (agent === RELAY_AGENT) headers[RELAY_HEADER] = message.id
    },
  } satisfies Hooks & { onIdle(session: string): Promise<void> }
}
