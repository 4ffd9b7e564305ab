/** `<think>`, `<mm:think>`, `[THINK]`, `◁think▷` or `<|begin_of_thought|>`, with any name. */
const OPENING_TAG = /^(?:<\|?|\[|◁)([\p{L}][\p{L}\p{N}_:-]{0,40})(?:\|?>|\]|▷)/u

/** Tags that wrap an answer, or are HTML. Keeping one costs at most a repair turn, and removing one could hide a fault. */
const ANSWER_TAG =
  /^(?:(?:final_)?answer|response|result|output|plan|draft|review|findings?|summary|argument|verdict|vote|html|details|div|table|pre|code|[ou]l|h\d|br|strong|em|[abip])$/i

function closingTagOf(opening: string): string {
  return opening.includes("begin") ? opening.replace("begin", "end") : opening.replace(/^(?:<\|?|.)/, "$&/")
}

/** A reply without the reasoning block that opens it. A block that is never closed leaves no answer. */
export function withoutReasoning(reply: string): string {
  let rest = reply.trim()
  const [opening, name = ""] = OPENING_TAG.exec(rest) ?? []
  if (!opening || ANSWER_TAG.test(name)) return rest
  const closing = new RegExp(RegExp.escape(closingTagOf(opening)), "i")
  while (rest.startsWith(opening)) {
    const end = closing.exec(rest)
    // "[CRITICAL] …" and "[docs](url)" open ordinary prose.
    if (!end) return opening.startsWith("[") && !/think|thought|reason/i.test(name) ? rest : ""
    rest = rest.slice(end.index + end[0].length).trimStart()
  }
  return rest
}
