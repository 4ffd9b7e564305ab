import * as v from "valibot"
import type { Host, HostFailure, Question, Response } from "../../run/host.ts"
import { finishFailure } from "../failures.ts"
import { SeatTurn } from "../seat.ts"
import { SEAT_AGENT } from "../surface.ts"
import { type Api, ApiError, Message, Session, splitModel } from "./api.ts"
import { type Caller, DENY_ALL, readCatalog } from "./catalog.ts"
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
  hasPrice: boolean,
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
  return turn.response(text, steps, hasPrice, failure ?? (answered ? undefined : finishFailure("tool-calls")))
}

export function hostFor({ api, directory, instructions, seats }: Instance, caller: Caller): Host {
  let catalog: ReturnType<typeof readCatalog> | undefined
  const known = (): ReturnType<typeof readCatalog> => {
    catalog ??= readCatalog(api, caller, instructions)
    return catalog
  }
  return {
    name: "opencode-1",
    chat: caller.session,
    catalog: known,

    async open(title: string, { guard }: Question): Promise<string> {
      const permission = guard ? (await known()).readerRules : [DENY_ALL]
      return (await api.call(Session, "POST", "/session", { title, permission, parentID: caller.session ?? undefined }))
        .id
    },

    async ask(session: string, question: Question): Promise<Response> {
      const { model, prompt } = question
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
        const hasPrice = (await known()).models.some(({ id, price }) => id === model.id && price)
        return responseOf(turn, messages, hasPrice, refused)
      } finally {
        seats.delete(session)
      }
    },

    async remove(session: string): Promise<void> {
      await api.send("DELETE", `/session/${session}`).catch((error: unknown) => {
        if (!(error instanceof ApiError && error.status === 404)) throw error
      })
    },
  }
}
