import { clip, newestThatFit, tokensOf } from "./budget.ts"

/** One message or tool call of a chat. */
export interface Said {
  role: "user" | "assistant" | "tool"
  text: string
}

const TOOL_TOKENS = 1500

/** A chat within `tokens`: the task that opened it, the user's latest words, and as much of the latest work as fits. */
export function pruned(history: readonly Said[], tokens: number): string {
  const lines = history.map(
    ({ role, text }) => `[${role}] ${clip(text, Math.min(tokens / 4, role === "tool" ? TOOL_TOKENS : tokens))}`,
  )
  const pinned = new Set([
    history.findIndex(({ role }) => role === "user"),
    history.findLastIndex(({ role }) => role === "user"),
  ])
  const size = (line: string): number => tokensOf(line) + 1
  const reserved = lines.filter((_, index) => pinned.has(index)).reduce((sum, line) => sum + size(line), 40)
  const from =
    lines.length -
    newestThatFit([...lines.entries()], tokens - reserved, ([index, line]) => (pinned.has(index) ? 0 : size(line)))
  const isKept = (index: number): boolean => index >= from || pinned.has(index)
  return lines
    .flatMap((line, index) =>
      isKept(index) ? [line] : index === 0 || isKept(index - 1) ? ["[earlier messages left out]"] : [],
    )
    .join("\n\n")
}

/** A call with no result yet, such as the one that is asking, says nothing. */
export function toolSaid(name: string, input: unknown, result: string | undefined): Said[] {
  return result ? [{ role: "tool", text: `${name} ${JSON.stringify(input)}\n${result}` }] : []
}
