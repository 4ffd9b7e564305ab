import * as v from "valibot"
import { memoised, once } from "../../../base/memoised.ts"
import type { Host, HostFailure, HostResponse, Question } from "../../../engine/index.ts"
import { type ChatMessage, readExit, toolMessage } from "../../../inputs/conversation.ts"
import { finishFailure } from "../failures.ts"
import { dataUrl, splitModel } from "../models.ts"
import { seatPermissions } from "../permissions.ts"
import { type ProviderRequest, SEAT_AGENT, SeatTurn, seatTitle } from "../seat.ts"
import { type Api, ApiError, Message, Session } from "./api.ts"
import { type Caller, type Instance, readCatalog } from "./catalog.ts"
import { errorFailure } from "./failures.ts"
import { RELAY_AGENT } from "./relay.ts"
import { watchSeatRequests } from "./seat-fetch.ts"

type AssistantStep = ProviderRequest & Extract<Message["info"], { role: "assistant" }> & { usedTools: boolean }

export function stepsOf(messages: readonly Message[]): AssistantStep[] {
  return messages.flatMap(({ info, parts }) => {
    const text = parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("")
    return info.role === "assistant" && !info.summary
      ? [{ ...info, text, usedTools: parts.some(({ type }) => type === "tool") }]
      : []
  })
}

/** OpenCode puts a file that the user mentions into the message as two parts: this line, and what it read. */
const MENTIONED_FILE = /^Called the Read tool with the following input: (\{.*\})$/s

/** It stands in the message before a command that the user ran with `!`. */
const RUN_BY_USER = "The following tool was executed by the user"

function saidIn({ info: { role, agent }, parts }: Message, at: number, all: readonly Message[]): ChatMessage[] {
  const isUsers = all[at - 1]?.parts.some(({ synthetic, text }) => synthetic && text === RUN_BY_USER)
  const mentionAt = (index: number): string | undefined =>
    parts[index]?.synthetic ? MENTIONED_FILE.exec(parts[index].text)?.[1] : undefined
  return parts.flatMap(({ type, text, ignored, synthetic, tool = "", state }, index): ChatMessage[] => {
    if (type === "tool")
      return toolMessage(
        tool,
        state?.input,
        state?.output ?? state?.error,
        isUsers ? "users" : readExit(state?.metadata?.exit),
      )
    const mention = mentionAt(index - 1)
    if (mention) return toolMessage("read", JSON.parse(mention), text)
    const speaker = synthetic || agent === RELAY_AGENT ? "note" : role
    return type === "text" && text && !ignored && !mentionAt(index) ? [{ role: speaker, text }] : []
  })
}

function responseOf(turn: SeatTurn, messages: readonly Message[], refused: HostFailure | undefined): HostResponse {
  const steps = stepsOf(messages)
  const last = steps.at(-1)
  // An answer that fills the window sets off a compaction, which is blocked. The answer itself is whole.
  if (last?.finish === "stop" && !last.error && !last.usedTools) return turn.response(last.text, steps, undefined)
  const reported = last?.error ? errorFailure(last.error) : (refused ?? finishFailure(last?.finish))
  const text = steps.findLast((step) => step.text)?.text ?? ""
  return turn.response(text, steps, turn.failure ?? reported ?? finishFailure("tool-calls"))
}

export function hostFor(instance: Instance, caller: Caller): Host {
  const { api } = instance
  const { seats } = instance.plugin
  const sessions = new Map<string, string>()
  const known = once(() => readCatalog(instance, caller))

  /** OpenCode 1 picks a session's id itself, so the title carries the key. */
  async function createSession(api: Api, key: string, title: string, more: object = {}): Promise<string> {
    const { id } = await api.call(Session, "POST", "/session", { title: `${title} [${key}]`, ...more })
    sessions.set(key, id)
    return id
  }

  const openParent = memoised((key: string) => createSession(api, key, "moot in a shell"))

  async function ask(api: Api, sessionKey: string, question: Question, parentID?: string): Promise<HostResponse> {
    const { model, prompt, images } = question
    const catalog = await known()
    const rules = seatPermissions(question, catalog)
    const permission = rules.map(({ tool, pattern, effect }) => ({ permission: tool, pattern, action: effect }))
    const session = await createSession(api, sessionKey, seatTitle(question), { permission, parentID })
    const abort = (): void => void api.send("POST", `/session/${session}/abort`).catch(() => {})
    using turn = new SeatTurn(question, catalog.models, abort)
    seats.set(session, turn)
    try {
      const files = images.map((image) => ({
        type: "file",
        mime: image.mime,
        filename: image.name,
        url: dataUrl(image),
      }))
      const parts = [{ type: "text", text: prompt }, ...files]
      const body = { agent: SEAT_AGENT, model: splitModel(model.id), variant: model.variant ?? undefined, parts }
      let refused: HostFailure | undefined
      const reply = await api.send("POST", `/session/${session}/message`, body).catch((error: unknown) => {
        refused = { kind: "provider_error", message: `OpenCode refused the turn: ${error}` }
      })
      // The prompt's own reply covers only the last step, and after an overflow not even that.
      const isWhole = turn.requests === 1 && !turn.failure && v.is(Message, reply)
      const messages = isWhole ? [reply] : await api.send("GET", `/session/${session}/message`)
      return responseOf(turn, v.parse(v.array(Message), messages), refused)
    } finally {
      seats.delete(session)
    }
  }

  return {
    name: "opencode-1",
    chat: caller.session,
    catalog: known,

    async history(): Promise<ChatMessage[]> {
      if (!caller.session) return []
      return (await api.call(v.array(Message), "GET", `/session/${caller.session}/message`)).flatMap(saidIn)
    },

    async ask(sessionKey: string, question: Question, parentKey?: string): Promise<HostResponse> {
      const parentID = caller.session ?? (parentKey && (await openParent(parentKey)))
      watchSeatRequests(seats)
      return instance.seatsInstance.use((own) => ask(own, sessionKey, question, parentID))
    },

    async remove(sessionKey: string): Promise<void> {
      const search = `/session?scope=project&search=${sessionKey}`
      const hasKey = ({ title }: { title: string }): boolean =>
        title.startsWith("moot ") && title.endsWith(`[${sessionKey}]`)
      const session = sessions.get(sessionKey) ?? (await api.call(v.array(Session), "GET", search)).find(hasKey)?.id
      if (!session) return
      await api.send("DELETE", `/session/${session}`).catch((error: unknown) => {
        if (!(error instanceof ApiError && error.status === 404)) throw error
      })
    },
  }
}
