import * as v from "valibot"
import { type Said, toolSaid } from "../../rules/conversation.ts"
import type { Host, HostFailure, Question, Response } from "../../run/host.ts"
import { SEAT_AGENT } from "../agents.ts"
import { finishFailure } from "../failures.ts"
import { hasPrice, splitModel } from "../models.ts"
import { DENY_ALL } from "../permissions.ts"
import { SeatTurn } from "../seat.ts"
import { type Api, ApiError, Message, Session } from "./api.ts"
import { type Caller, readCatalog } from "./catalog.ts"
import { errorFailure } from "./failures.ts"

/** What the plugin's hosts, one for each call, have in common. */
export interface Instance {
  api: Api
  directory: string
  instructions: string[]
  /** The turns under way, by session. */
  seats: Map<string, SeatTurn>
}

function responseOf(
  turn: SeatTurn,
  messages: readonly Message[],
  priced: boolean,
  refused: HostFailure | undefined,
): Response {
  const steps = messages.flatMap(({ info, parts }) => {
    const text = parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("")
    return info.role === "assistant" && !info.summary
      ? [{ ...info, text, usedTools: parts.some(({ type }) => type === "tool") }]
      : []
  })
  const last = steps.at(-1)
  // An answer that fills the window sets off a compaction, which is blocked. The answer itself is whole.
  const answered = last?.finish === "stop" && !last.error && !last.usedTools
  const failure = answered
    ? undefined
    : (turn.failure ?? (last?.error ? errorFailure(last.error) : (refused ?? finishFailure(last?.finish ?? "none"))))
  const text = answered ? last.text : (steps.findLast((step) => step.text)?.text ?? "")
  return turn.response(text, steps, priced, failure ?? (answered ? undefined : finishFailure("tool-calls")))
}

export function hostFor({ api, directory, instructions, seats }: Instance, caller: Caller): Host {
  const sessions = new Map<string, string>()
  let catalog: ReturnType<typeof readCatalog> | undefined
  const known = (): ReturnType<typeof readCatalog> => {
    catalog ??= readCatalog(api, caller, instructions)
    return catalog
  }
  return {
    name: "opencode-1",
    chat: caller.session,
    catalog: known,

    async history(): Promise<Said[]> {
      const messages = caller.session
        ? await api.call(v.array(Message), "GET", `/session/${caller.session}/message`)
        : []
      return messages.flatMap(({ info: { role }, parts }) =>
        parts.flatMap(({ type, text, ignored, tool = "", state }): Said[] => {
          if (type === "tool") return toolSaid(tool, state?.input, state?.output ?? state?.error)
          return type === "text" && text && !ignored ? [{ role, text }] : []
        }),
      )
    },

    async ask(ticket: string, title: string, question: Question): Promise<Response> {
      const { model, prompt, guard } = question
      const { readerRules, models } = await known()
      const permission = (guard ? readerRules : [DENY_ALL]).map(({ tool, pattern, effect }) => ({
        permission: tool,
        pattern,
        action: effect,
      }))
      // OpenCode 1 picks a session's id itself, so the title carries the ticket.
      const created = { title: `${title} [${ticket}]`, permission, parentID: caller.session ?? undefined }
      const session = (await api.call(Session, "POST", "/session", created)).id
      sessions.set(ticket, session)
      using turn = new SeatTurn(
        question,
        directory,
        () => void api.send("POST", `/session/${session}/abort`).catch(() => {}),
      )
      seats.set(session, turn)
      try {
        const body = {
          agent: SEAT_AGENT,
          model: splitModel(model.id),
          variant: model.variant ?? undefined,
          parts: [{ type: "text", text: prompt }],
        }
        const refused = await api.send("POST", `/session/${session}/message`, body).then(
          () => undefined,
          (error: unknown): HostFailure => ({ kind: "provider_error", message: `OpenCode refused the turn: ${error}` }),
        )
        // The prompt's own reply covers only the last step, and after an overflow not even that.
        const messages = await api.call(v.array(Message), "GET", `/session/${session}/message`)
        return responseOf(turn, messages, hasPrice(models, model.id), refused)
      } finally {
        seats.delete(session)
      }
    },

    async remove(ticket: string): Promise<void> {
      const search = `/session?scope=project&search=${ticket}`
      const session =
        sessions.get(ticket) ??
        (await api.call(v.array(Session), "GET", search)).find(
          ({ title }) => title.startsWith("moot ") && title.endsWith(`[${ticket}]`),
        )?.id
      if (!session) return
      await api.send("DELETE", `/session/${session}`).catch((error: unknown) => {
        if (!(error instanceof ApiError && error.status === 404)) throw error
      })
    },
  }
}
