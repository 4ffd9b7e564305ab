import * as v from "valibot"
import { clip, tokensOf } from "../base/tokens.ts"
import type { Chat } from "../log/input.ts"
import { withoutReasoning } from "../replies/reasoning.ts"

/** One message or tool call of a chat. */
export interface ChatMessage {
  /** "note" is a command with its output, or a text that OpenCode put in. */
  role: "user" | "assistant" | "tool" | "note"
  text: string
  /** For a tool, whose `text` is its result. */
  call?: { name: string; input: unknown }
  /** For a shell command: how it ended, or that the user ran it with `!`. */
  shell?: "passed" | "failed" | "users" | undefined
}

const ShellInput = v.object({ command: v.string() })

const TOOL_TOKENS = 1500
/** A message that would be cut to less is left out. */
const SHORTEST_TOKENS = 30

/** The share of the budget that one message may take once the chat does not fit whole. */
const SHARES = { pinned: 1 / 8, latest: 3 / 4, other: 1 / 4 }

export function isSpoken({ role }: ChatMessage): boolean {
  return role === "user" || role === "assistant"
}

/** A chat within `tokens`: the task that opened it, the user's latest words, and as much of the latest work as fits. */
export function pruned(history: readonly ChatMessage[], tokens: number, mask: (text: string) => string): Chat {
  const wholeOf = ({ role, text, call }: ChatMessage): string => {
    if (call) return `${call.name} ${JSON.stringify(call.input)}\n${text}`
    return role === "assistant" ? withoutReasoning(text) || text : text
  }
  const entries = [...history.entries()]
  const users = entries.filter(([, { role }]) => role === "user")
  const pinned = new Map([...users.slice(0, 1), ...users.slice(-1)])
  const latest = history.findLastIndex(({ role }) => role === "assistant")
  const fitsWhole = history.reduce((sum, message) => sum + tokensOf(wholeOf(message)) + 6, 0) <= tokens
  const lines = new Map<number, string>()
  let left = tokens - 40
  /** Only what may be kept is masked, and before it is shortened, since half a credential would not be known for one. */
  const keep = ([index, message]: [number, ChatMessage], share: number): boolean => {
    const most = fitsWhole ? tokens : Math.min(tokens * share, left - 6)
    if (most < Math.min(SHORTEST_TOKENS, tokensOf(wholeOf(message)))) return false
    const text = clip(mask(wholeOf(message)), Math.min(most, isSpoken(message) ? most : TOOL_TOKENS))
    lines.set(index, `[${message.role}] ${text}`)
    left -= tokensOf(text) + 6
    return true
  }
  for (const entry of pinned) keep(entry, entry[0] > latest ? SHARES.other : SHARES.pinned)
  for (const entry of entries.toReversed())
    if (!lines.has(entry[0]) && !keep(entry, entry[0] === latest ? SHARES.latest : SHARES.other)) break

  const shown = entries.flatMap(
    ([index]) => lines.get(index) ?? (index === 0 || lines.has(index - 1) ? "[earlier messages left out]" : []),
  )
  return { text: shown.join("\n\n"), messages: lines.size }
}

const MOST_COMMANDS = 4

/** The latest commands that failed or that the user ran. Of one command only its last run counts. */
export function pickCommands(history: readonly ChatMessage[]): ChatMessage[] {
  const commands = history.filter(({ shell }) => shell)
  const isLastRun = (message: ChatMessage): boolean =>
    message === commands.findLast(({ call }) => commandLineOf(call) === commandLineOf(message.call))
  return commands.filter((message) => message.shell !== "passed" && isLastRun(message)).slice(-MOST_COMMANDS)
}

export function commandLineOf(call: ChatMessage["call"]): string {
  return v.is(ShellInput, call?.input) ? call.input.command : ""
}

/** A host gives an exit code only for a shell command, and null for one that was cut off. */
export function readExit(exit: unknown): ChatMessage["shell"] {
  if (exit === undefined) return undefined
  return exit === 0 ? "passed" : "failed"
}

/** A call with no result yet, such as the one that is asking, says nothing. */
export function toolMessage(
  name: string,
  input: unknown,
  result: string | undefined,
  shell?: ChatMessage["shell"],
): ChatMessage[] {
  return result ? [{ role: "tool", text: result, call: { name, input }, shell }] : []
}
