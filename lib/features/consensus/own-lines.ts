import { scanFences } from "../../replies/fences.ts"
import { withoutReasoning } from "../../replies/reasoning.ts"
import { plainCharacters } from "./characters.ts"

export interface Line {
  text: string
  /** The language of the code fence around the line: "" for a bare fence, null outside any. */
  fence: string | null
}

/** `<stance>neutral</stance>` is an answer, which `withoutReasoning` would take for a reasoning block. */
const OPENS_WITH_LABEL_TAG = /^\s*<(?:stance|position|ballot|decision|recommendation|投票|立[场場])>/i
/** `<think>` or `</reasoning>`. One in backticks or quotes is only being talked about. */
const THINK_TAG = /<(\/?)(?:think|thinking|thought|reasoning|scratchpad)>(?![`"'][\s.,]|[`"']$)/gi

function withoutClosedThinkBlocks(message: string): string {
  let spoken = ""
  let keptFrom = 0
  let openedAt: number | null = null
  for (const { 0: tag, 1: slash, index } of message.matchAll(THINK_TAG)) {
    if (!slash) openedAt ??= index
    else if (openedAt !== null) {
      spoken += `${message.slice(keptFrom, openedAt)}\n`
      keptFrom = index + tag.length
      openedAt = null
    }
  }
  return spoken + message.slice(keptFrom)
}

/** Models leave out either tag. A lone `</think>` hides all before it, and a lone `<think>` all after it. */
function withoutHalfTaggedThinking(message: string): string {
  let spoken: string[] = []
  for (const { text, role } of scanFences(message)) {
    let keptFrom = 0
    for (const { 0: tag, 1: slash, index } of role === "prose" ? text.matchAll(THINK_TAG) : []) {
      const end = index + tag.length
      const isWordOfSentence = /\S $/.test(text.slice(Math.max(0, index - 2), index)) && /[ .,]/.test(text.charAt(end))
      if (isWordOfSentence) continue
      if (!slash) return [...spoken, text.slice(keptFrom, index)].join("\n")
      spoken = []
      keptFrom = end
    }
    spoken.push(text.slice(keptFrom))
  }
  return spoken.join("\n")
}

function withoutThinking(message: string): string {
  const answer = OPENS_WITH_LABEL_TAG.test(message) ? message : withoutReasoning(message)
  return answer.includes("<") ? withoutHalfTaggedThinking(withoutClosedThinkBlocks(answer)) : answer
}

/** The lines that a speaker says in their own voice: no reasoning, block quotes or fence marks. */
export function ownLines(message: string): Line[] {
  const lines: Line[] = []
  for (const { text: raw, role, fence } of scanFences(withoutThinking(message))) {
    const text = plainCharacters(raw).trim()
    if (role === "open" || role === "close" || !text || text.startsWith(">")) continue
    lines.push({ text, fence: fence ? fence.info.toLowerCase() : null })
  }
  return lines
}
