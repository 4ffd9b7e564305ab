import { clip, newestThatFit, tokensOf } from "../base/tokens.ts"

/** One message or tool call of a chat. */
export interface ChatMessage {
  role: "user" | "assistant" | "tool"
  text: string
  /** For a tool, whose `text` is its result. */
  call?: { name: string; input: unknown }
}

const TOOL_TOKENS = 1500

/** A chat within `tokens`: the task that opened it, the user's latest words, and as much of the latest work as fits. */
export function pruned(history: readonly ChatMessage[], tokens: number, mask: (text: string) => string): string {
  const lines = new Map<number, string>()
  /** Only what may be kept is masked, and before it is shortened, since half a credential would not be known for one. */
  const size = ([index, { role, text, call }]: [number, ChatMessage]): number => {
    if (lines.has(index)) return 0
    const whole = call ? `${call.name} ${JSON.stringify(call.input)}\n${text}` : text
    const line = `[${role}] ${clip(mask(whole), Math.min(tokens / 4, role === "tool" ? TOOL_TOKENS : tokens))}`
    lines.set(index, line)
    return tokensOf(line) + 1
  }
  const entries = [...history.entries()]
  const users = entries.filter(([, { role }]) => role === "user")
  const pinned = new Map([...users.slice(0, 1), ...users.slice(-1)])
  const reserved = [...pinned].reduce((sum, entry) => sum + size(entry), 40)
  const from = entries.length - newestThatFit(entries, tokens - reserved, size)
  const isKept = (index: number): boolean => index >= from || pinned.has(index)
  return entries
    .flatMap(([index]) => {
      if (isKept(index)) return lines.get(index) ?? []
      return index === 0 || isKept(index - 1) ? "[earlier messages left out]" : []
    })
    .join("\n\n")
}

/** A call with no result yet, such as the one that is asking, says nothing. */
export function toolMessage(name: string, input: unknown, result: string | undefined): ChatMessage[] {
  return result ? [{ role: "tool", text: result, call: { name, input } }] : []
}
