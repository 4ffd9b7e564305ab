import * as v from "valibot"

/* Gives an event that an earlier version wrote the fields that it would have today. Nothing else reads the old forms. */

const Turn = v.looseObject({ key: v.string(), seat: v.string(), batch: v.optional(v.undefined()) })
const WithInput = v.looseObject({ input: v.looseObject({}) })
const ToolChat = v.looseObject({ conversation: v.string(), toolChat: v.optional(v.number()) })
const NoQuorum = v.looseObject({
  reason: v.literal("no_quorum"),
  detail: v.string(),
  summary: v.optional(v.undefined()),
})

function upcastInput(old: Record<string, unknown>): Record<string, unknown> {
  // The project's map and the logging of tool calls came in the same version.
  const input = old.map === undefined ? { ...old, predatesCallLog: true } : old
  if (!v.is(ToolChat, input)) return input
  const { conversation: text, toolChat: messages = 0, ...rest } = input
  return text ? { ...rest, chat: { text, messages, isForOneTurn: true } } : rest
}

export function upcast(event: Record<string, unknown>): Record<string, unknown> {
  if (v.is(Turn, event)) {
    const { key, seat } = event
    const batch = key.slice(0, key.endsWith(`/${seat}`) ? -seat.length - 1 : key.lastIndexOf("/"))
    return { ...event, batch, repairs: /^repair\/(.*)/s.exec(key)?.[1] }
  }
  if (v.is(WithInput, event)) return { ...event, input: upcastInput(event.input) }
  return v.is(NoQuorum, event) ? { ...event, summary: event.detail.replace(/ Failed: .*/s, "") } : event
}
