import { scanFences } from "./fences.ts"

const FAMILIES =
  "claude|opus|sonnet|haiku|anthropic|chatgpt|gpt|codex|openai|gemini|gemma|google(?: deepmind)?|grok|xai|deepseek|kimi|moonshot(?: ai)?|qwen|alibaba(?: cloud)?|glm|zhipu|llama|meta(?: ai)?|mistral(?: ai)?|minimax|copilot|通义千问|智谱|月之暗面|深度求索"
const VERSION =
  "(?:[ -]?(?:\\d[\\d.]*o?(?<!\\.)|k\\d[\\d.]*(?<!\\.)|opus|sonnet|haiku|pro|flash|mini|codex|turbo|max|coder|code|preview)\\b){0,4}"
const MADE = "(?:written|prepared|generated|authored|drafted|created|produced|proposed|developed|trained|made|built)"
const ANONYMOUS = "[a model]"
/** A title or a signature stands within this many lines of either end. */
const MARGIN_LINES = 5

/**
 * Takes out what a reply says of its own author. A name that is part of the subject, as in "call the OpenAI API",
 * stays. `names` are the authors' own ids, for the families that are not listed here.
 */
export function withoutSelfReference(reply: string, names: readonly string[]): string {
  const one = `(?:${[...names.toSorted((a, b) => b.length - a.length).map(RegExp.escape), FAMILIES].join("|")})${VERSION}`
  const name = `${one}(?:(?:'s|’s|,? (?:by|from)| ?[(/,])? ?${one}\\)?){0,2}(?![a-z0-9])`
  const anywhere = new RegExp(
    [
      `(?<=\\b(?:I am|I'm|I’m|I,|my name is|speaking as) )${name}`,
      `(?<=(?:^|[.!?] )[*_]{0,2}As )${name}(?=,| I\\b| myself)`,
      `(?<=\\b(?:an? (?:AI|assistant|(?:AI|large language|language) (?:model|assistant))|I was|this (?:plan|document|design|proposal) was),? (?:${MADE} by|from) )${name}`,
      `(?<=\\bAs an? )${name}(?= (?:model|assistant|AI)\\b)`,
      `(?<=我是由?|作为|本(?:方案|计划|文档)由) ?${name}(?= ?(?:[，,。]|开发|训练|生成|撰写|编写|模型))`,
    ].join("|"),
    "gi",
  )
  const inMargin = new RegExp(
    [
      `(?<=^[\\s>*_#-]{0,8}(?:authors?|model|by|from|signed|作者|模型)[*_]{0,2} ?[:：]?[*_\\s]{1,4})${name}(?=[*_\\s]*(?:$|[(|,·]))`,
      `(?<=^[\\s>*_#(-]{0,8}(?:(?:plan|document) )?${MADE} (?:by|with):?[*_\\s]{1,4})${name}`,
      `(?<=^[\\s*_]{0,4}(?:[—–]|--?) ?)${name}(?=[*_\\s]*$)`,
      `(?<=^#.{0,120}(?:[(\\[]|[—–|-] |\\bby ))${name}(?=[)\\]]?\\s*$)`,
      `(?<=^#+ )${name}(?='s |’s |:? (?:plan|proposal|design)\\b)`,
    ].join("|"),
    "gi",
  )
  const lines = scanFences(reply)
  const filled = [...lines.keys()].filter((index) => lines[index]?.text.trim())
  const margins = new Set([...filled.slice(0, MARGIN_LINES), ...filled.slice(-MARGIN_LINES)])
  return lines
    .map(({ text, role }, index) => {
      if (role !== "prose") return text
      return (margins.has(index) ? text.replace(inMargin, ANONYMOUS) : text).replace(anywhere, ANONYMOUS)
    })
    .join("\n")
}
