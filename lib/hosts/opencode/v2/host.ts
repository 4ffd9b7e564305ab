import * as v from "valibot"
import { memoised, once } from "../../../base/memoised.ts"
import type { Host, HostFailure, HostResponse, Question } from "../../../engine/index.ts"
import { type ChatMessage, readExit, toolMessage } from "../../../inputs/conversation.ts"
import type { Model } from "../../../log/input.ts"
import { finishFailure, httpFailure, isPassingStreamError } from "../failures.ts"
import { dataUrl, splitModel } from "../models.ts"
import { seatPermissions } from "../permissions.ts"
import { type ProviderRequest, SEAT_AGENT, SeatTurn, seatTitle } from "../seat.ts"
import { makeSeatsFolder } from "../seats-folder.ts"
import { type Instance, readCatalog } from "./catalog.ts"
import { type HostError, Messages, type ModelRef, type PluginContext } from "./context.ts"

const INTERRUPTED: HostFailure = { kind: "cancelled", message: "its session was interrupted in OpenCode" }

function errorFailure({ type, message, status, retryAfterMs }: HostError): HostFailure {
  if (type === "provider.content-filter") return { kind: "filtered", message }
  if (type === "output-limit") return { kind: "truncated", message }
  if (type === "provider.auth") return { kind: "auth", message }
  if (type === "provider.timeout") return { kind: "timeout", message }
  if (type === "provider.rate-limit") return { kind: "rate_limit", message, transient: true, retryAfterMs }
  // A used-up quota does not come back within a run.
  if (/quota|limit/.test(type)) return { kind: "rate_limit", message }
  const isInStream = (status ?? 200) === 200 && (type === "provider.internal" || isPassingStreamError(message))
  if (type === "provider.transport" || isInStream || type === "provider.invalid-output")
    return { kind: "provider_error", message, transient: true }
  return status ? httpFailure(status, message, retryAfterMs) : { kind: "provider_error", message }
}

export async function messagesOf(ctx: PluginContext, sessionID: string): Promise<Messages> {
  return v.parse(Messages, await ctx.session.context({ sessionID }))
}

export function stepsOf(messages: Messages): (ProviderRequest & { finish?: string | undefined })[] {
  return messages
    .filter(({ type }) => type === "assistant")
    .map((step) => ({
      ...step,
      text: step.content.flatMap(({ type, text }) => (type === "text" ? [text] : [])).join(""),
    }))
}

function responseOf(turn: SeatTurn, messages: Messages): HostResponse {
  const steps = stepsOf(messages)
  const end = messages.findLast(({ type }) => type === "idle")
  // OpenCode 2 asks a model that reached its output limit to go on, so one reply may span several steps.
  const lastWhole = steps.slice(0, -1).findLastIndex((step) => step.finish !== "length")
  const text = steps.slice(lastWhole + 1).reduce((all, step) => all + step.text, "")
  const finish = steps.at(-1)?.finish
  if (end?.outcome === "succeeded" && finish === "stop") return turn.response(text, steps, undefined)
  const reported = end?.outcome === "interrupted" ? INTERRUPTED : finishFailure(finish)
  return turn.response(text, steps, turn.failure ?? (end?.error ? errorFailure(end.error) : reported))
}

export function modelRef({ id, variant }: Model): ModelRef {
  const { providerID, modelID } = splitModel(id)
  return { providerID, id: modelID, ...(variant ? { variant } : {}) }
}

const isNotFound = (error: unknown): boolean => String(error).includes("NotFound")
const sessionOf = (sessionKey: string): string => `ses_moot${sessionKey}`

export function hostFor(instance: Instance, chat: string | null): Host {
  const { ctx } = instance
  const { seats, place } = instance.plugin
  const known = once(() => readCatalog(instance, chat))
  const openParent = memoised(async (id: string): Promise<string> => {
    await ctx.session.create({ id, title: "moot in a shell", location: { directory: ctx.location.directory } })
    return id
  })

  return {
    name: "opencode-2",
    chat,
    catalog: known,

    async history(): Promise<ChatMessage[]> {
      const messages = chat ? await messagesOf(ctx, chat) : []
      return messages.flatMap(({ type, text, summary, content, command, output, metadata }): ChatMessage[] => {
        if (type === "shell") return toolMessage("shell", { command }, output.output, "users")
        if (metadata?.source === "shell") return []
        if (summary) return [{ role: "assistant", text: summary }]
        if (type !== "assistant") return text ? [{ role: type === "user" ? "user" : "note", text }] : []
        return content.flatMap(({ type, text, name = "", state }): ChatMessage[] => {
          const result = state?.error?.message ?? state?.content.map((part) => part.text).join("\n")
          if (type === "tool") return toolMessage(name, state?.input, result, readExit(state?.metadata?.exit))
          return type === "text" && text ? [{ role: "assistant", text }] : []
        })
      })
    },

    async ask(sessionKey: string, given: Question, parentKey?: string): Promise<HostResponse> {
      const sessionID = sessionOf(sessionKey)
      const { models } = await known()
      // A model that reasons refuses a temperature, and a variant mostly makes it reason.
      const reasons =
        given.model.variant || models.some((model) => model.id === given.model.id && model.refusesTemperature)
      const question = reasons ? { ...given, temperature: null } : given
      const parentID = chat ?? (await openParent(sessionOf(parentKey ?? sessionKey)))
      const directory = (await instance.usesSeatsFolder()) && makeSeatsFolder(place.project.directory)
      using turn = new SeatTurn(question, models, () => void ctx.session.interrupt({ sessionID }).catch(() => {}))
      const rules = seatPermissions(question, await known())
      await ctx.session.create({
        id: sessionID,
        title: seatTitle(question),
        agent: SEAT_AGENT,
        parentID,
        model: modelRef(question.model),
        permissions: rules.map(({ tool, pattern, effect }) => ({ action: tool, resource: pattern, effect })),
      })
      seats.set(sessionID, turn)
      try {
        if (directory) await ctx.session.move({ sessionID, directory })
        const files = question.images.map((image) => ({ uri: dataUrl(image), name: image.name }))
        await ctx.session.prompt({ sessionID, text: question.prompt, files })
        await ctx.session.wait({ sessionID })
        return responseOf(turn, await messagesOf(ctx, sessionID))
      } catch (error) {
        // Deleting a chat deletes its seats' sessions first.
        if (!isNotFound(error)) throw error
        return turn.response("", [], { kind: "cancelled", message: "its session was deleted in OpenCode" })
      } finally {
        seats.delete(sessionID)
      }
    },

    async remove(sessionKey: string): Promise<void> {
      await ctx.session.remove({ sessionID: sessionOf(sessionKey) }).catch((error: unknown) => {
        if (!isNotFound(error)) throw error
      })
    },
  }
}
