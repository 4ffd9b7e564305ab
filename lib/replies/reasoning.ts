import { scanFences } from "./fences.ts"
import { labelReader } from "./markers.ts"

/** `<think>`, `<mm:think>`, `[THINK]`, `◁think▷`, `<|channel>` or `<|begin_of_thought|>`, with any name. */
const OPENING_TAG = /^(?:<\|?|\[|◁)([\p{L}][\p{L}\p{N}_:-]{0,40})(?:\|?>|\]|▷)/u

/** Tags that wrap an answer, or are HTML. Keeping one costs at most a repair turn, and removing one could hide a fault. */
const ANSWER_TAG =
  /^(?:(?:final_)?answer|response|result|output|plan|draft|review|findings?|summary|argument|verdict|vote|html|details|div|table|pre|code|[ou]l|h\d|br|strong|em|[abip])$/i

/** gpt-oss writes in channels, of which only `final` is its answer. */
const FIRST_CHANNEL = /^(?:<\|start\|>assistant)?<\|channel\|>/
const FINAL_CHANNEL = /<\|channel\|>final(?: ?<\|constrain\|>\w*)?<\|message\|>/
const END_OF_CHANNEL = /<\|(?:return|end)\|>$/

const REASONING_TAG = /[<[◁]\/?(?:\w{1,20}:)?(?:think(?:ing)?|thought|reasoning)[>\]▷]|<channel\|>/gi
/** A tag that is talked about stands in quotes, or among the words of a sentence. */
const BEFORE_MENTION = /[ \t`'"“‘(]$/
const BEGINS_ANSWER = /^(?:[ \t\r]*\n\s*\S| ?(?:[\p{L}\p{N}*#{]|```))/u

const verdictLabel = labelReader(["FINDING", "SEVERITY", "VOTE", "POSITION", "STANCE", "CHECK", "REASON"])

function closingTagOf(opening: string): string {
  if (opening.includes("begin")) return opening.replace("begin", "end")
  return /^<\|[^|]+>$/.test(opening) ? `<${opening.slice(2, -1)}|>` : opening.replace(/^(?:<\|?|.)/, "$&/")
}

/** Some servers put the opening tag into the prompt, so that a reply has only the closing one. Null if it has none. */
export function splitAtLoneClosingTag(reply: string): [before: string, after: string] | null {
  for (const { 0: tag, index } of reply.matchAll(REASONING_TAG)) {
    const [before, after] = [reply.slice(0, index), reply.slice(index + tag.length)]
    if (BEFORE_MENTION.test(before.slice(-1)) || !BEGINS_ANSWER.test(after)) continue
    const line = scanFences(before + tag).at(-1)
    const isInCode = line?.role !== "prose" || line.text.split("`").length % 2 === 0
    return /[/|]/.test(tag) && !isInCode ? [before, after.trimStart()] : null
  }
  return null
}

function withoutUnopenedBlock(reply: string): string {
  const [before, after] = splitAtLoneClosingTag(reply) ?? ["", reply]
  // A finding or a ballot before the tag may be a draft or the answer itself. Only its author can say which.
  return before.split("\n").some(verdictLabel) ? reply : after
}

function finalChannel(reply: string): string {
  const header = FINAL_CHANNEL.exec(reply)
  return header
    ? reply
        .slice(header.index + header[0].length)
        .replace(END_OF_CHANNEL, "")
        .trim()
    : ""
}

/** A reply without the reasoning that opens it. A block that is never closed leaves no answer. */
export function withoutReasoning(reply: string): string {
  let rest = reply.trim()
  if (FIRST_CHANNEL.test(rest)) return finalChannel(rest)
  const [opening, name = ""] = OPENING_TAG.exec(rest) ?? []
  if (!opening || ANSWER_TAG.test(name)) return withoutUnopenedBlock(rest)
  const closing = new RegExp(RegExp.escape(closingTagOf(opening)), "i")
  while (rest.startsWith(opening)) {
    const end = closing.exec(rest)
    // "[CRITICAL] …" and "[docs](url)" open ordinary prose.
    if (!end) return opening.startsWith("[") && !/think|thought|reason/i.test(name) ? rest : ""
    rest = rest.slice(end.index + end[0].length).trimStart()
  }
  return rest
}
