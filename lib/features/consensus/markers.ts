import { hasChangeWord, hasFinalWord } from "./change-words.ts"
import { readLeaning, readMarkerValue } from "./marker-value.ts"
import type { Line } from "./own-lines.ts"
import { anyOf, type Reading, type Side, type Statement } from "./side.ts"

/** A value that a speaker gave after a label, as in `VOTE: yes`, or in brackets, as in `[赞成]`. */
export interface Marker {
  /** A general label, such as `Verdict:`, serves for votes and stances alike. */
  kind: Statement | "general"
  /** Null for a value that names no one side. */
  side: Side | null
  /** The side, or else the one that the value starts out on, which is enough to contradict a later marker. */
  leaning: Side | null
  line: number
  /** Where in the line the label starts, and where the value does. */
  start: number
  valueStart: number
  isFenced: boolean
}

const BALLOT_LABEL = "vote|ballot|(?:投票|表决)(?:结果|意见|选择)?"
const OPINION_LABEL = "stance|position|立场|态度|表态"
const GENERAL_LABEL = "verdict|decision|answer|recommendation|conclusion|结论|意见|决定"
/** The end of "Vote:", "**Vote** —", "<vote>", "[投票]", a heading, or the label in "立场(反对)". */
const LABEL_END = anyOf('[*_`" \\]]{0,6}(?:[:=|—–→]|- |$)', ">", "\\]", "(?= ?[\\[(][一-鿿]{2,5}[\\])])")
const BRACKETED_WORD =
  "(?:强烈|坚决)?(?:不?(?:赞成|赞同|同意|支持|通过)|反对|否决|驳回|弃权|中立)票?|yes|no|aye|nay|approved?|reject(?:ed)?|support|oppose|neutral|abstain"
/** "[赞成]" or "(yes)", but not the link "[yes](…)", the noun "[反对]的理由" or the count "[支持] 3". */
const BRACKETED = `[\\[(](?= ?(?:${BRACKETED_WORD}) ?[\\])](?![(的者派]|方(?![案法向式])|意见|观点|票数|人数| ?:? ?\\d))`
const MARKER = new RegExp(`(?:(${BALLOT_LABEL})|(${OPINION_LABEL})|${GENERAL_LABEL})${LABEL_END}|(${BRACKETED})`, "gi")
/** "[通过] 单元测试" and "[NO] backups" are lines of a checklist. */
const CHECKLIST_ITEM = /^(?:不?通过|yes|no)[\])] ?[a-z一-鿿]/i

/** The text read before and after a label is limited, so that a line full of labels is read in linear time. */
const CHARS_BEFORE = 120
const VALUE_CHARS = 300
/** How far from a label a word is still on its marker, as in "Final vote: no" or "Vote: no (correction)". */
const CHARS_ON_MARKER = 40
/** Fences in other languages hold samples, not answers. */
const ANSWER_FENCES = new Set(["", "json", "text", "txt", "plaintext", "markdown", "md"])

/** Only these may stand before a label. Anything else ("previous", "the critic's", "format") disowns it. */
const OWN_WORDS = new RegExp(
  anyOf(
    "\\b(?:my|me|our|own|final|finally|new|current|overall|official|review|here|is|answer|conclusion|decision)\\b",
    "\\b(?:so|thus|hence|therefore|and|or|but|then|now|also|again|however|hmm|ok|no|on the other hand)\\b",
    "\\b(?:updated?|revised|changed|corrected|correction|amended|edit|actually|wait|sorry|i meant?|scratch that)\\b",
    "\\bon (?:reflection|second thoughts?)\\b|\\b(?:i )?(?:changed?|changing) my(?: mind)?\\b|\\bchang(?:ed|ing) to\\b",
    "我的|本人|个人|我|最终|最后|本轮|当前|现在|因此|所以|综上(?:所述)?|评审|审核|审查|但是?|不过|另外|或者?",
    "\\bround \\d+|第 ?[\\d一二三四五六七八九十]+ ?轮",
    "(?:更正|修正|更新|修改|更改)(?:后的?|为|一下)?|改为|改成|改投",
  ),
  "gi",
)
/** A line that leads into someone else's words or a sample: "The critic said:", "Use this format:", "例如:". */
const INTRODUCES_QUOTE = new RegExp(
  `${anyOf(
    "\\b(?:was|were|said|says|wrote|has|contains|either|like this|such as|one of)",
    "^\\W{0,6}options(?: are)?",
    "(?:\\b(?:examples?|format|template)\\b|格式|例如|示例|模板|选项)[^.]{0,20}",
    "说|写道|原话是?",
  )}:[*_]*$`,
  "i",
)
/** A condition, an example or a report earlier in the sentence. */
const SUPPOSED_OR_REPORTED =
  /\b(?:if|unless|e\.g|example|such as|said|says|wrote)\b[^.!?]*$|(?:如果|例如|格式|请)[^。!?]*$/i
/** "<yes|no>", "[yes or no]" or "...". */
const TEMPLATE = /^[\s*`"]*(?:<|\[[^\]]*(?:[|/]|\bor\b)|\.\.\.)/i
const CLAUSE_BREAK = /[.!?;,|{。]|---|\d [—–-] /
/** The value of the marker before, as in "VOTE: yes VOTE: no". */
const ONE_VALUE = /^[^a-z一-鿿]*(?:[a-z]+|[一-鿿]{1,3})(?:<\/\w+>)?/i

/** Whether the text before a label leaves it the speaker's own. */
function isOwn(before: string): boolean {
  if (!before) return true
  const isJsonKey = /[{,]\s*"$|^"$/.test(before)
  const isInQuotes = before.split('"').length % 2 === 0 || /[“「][^”」]*$/.test(before)
  if ((isInQuotes && !isJsonKey) || SUPPOSED_OR_REPORTED.test(before)) return false
  const clause = before.split(CLAUSE_BREAK).at(-1) ?? ""
  return !/\p{L}/u.test(clause.replace(OWN_WORDS, ""))
}

function isOwnLabel(label: string, before: string): boolean {
  if (label.endsWith(">") && !before.endsWith("<")) return false
  // Streamed narration is glued on with no space, and only the capitals show where the label begins.
  if (/[a-z]$/.test(before) && /^[A-Z]{4}/.test(label)) return true
  return !/[a-z0-9]$/i.test(before) && isOwn(before)
}

/** The "yes" of `"yes", "reason": …` or of `{"option": "yes", …`. */
function firstJsonString(value: string): string {
  if (value.startsWith('"')) return /^"([^"]*)"\s*(?:[,}]|$)/.exec(value)?.[1] ?? value
  return /^\{.*?"(?:option|vote|choice|value|stance|verdict)"\s*:\s*"([^"]*)"/.exec(value)?.[1] ?? value
}

/** Undefined where the label has no value: before a template, or as a heading over ordinary prose. */
function readSideAfterLabel(restOfLine: string, nextLine: string): Side | null | undefined {
  const sameLine = restOfLine.replace(/^[*_]*(?:\s+|$)|<\/[^>]{1,20}>.*/g, "")
  const value = firstJsonString(sameLine || nextLine.slice(0, VALUE_CHARS))
  if (TEMPLATE.test(value)) return undefined
  if (sameLine) return readMarkerValue(value)
  return (value.split(" ").length < 4 && readMarkerValue(value)) || undefined
}

function findMarkersOnLine({ text, fence }: Line, line: number, nextLine: string): Marker[] {
  const markers: Marker[] = []
  MARKER.lastIndex = 0
  for (let found = MARKER.exec(text); found; found = MARKER.exec(text)) {
    const { 0: label, 1: ballot, 2: opinion, 3: bracket, index: start } = found
    const valueStart = start + label.length
    const previousValue = markers.at(-1)?.valueStart ?? 0
    const sincePrevious = text.slice(Math.max(previousValue, start - CHARS_BEFORE), start)
    const isPreviousValue = previousValue > 0 && !/[a-z一-鿿]/i.test(sincePrevious)
    const before = previousValue > 0 ? sincePrevious.replace(ONE_VALUE, "") : sincePrevious
    if (isPreviousValue || !isOwnLabel(label, before)) continue
    const rest = text.slice(valueStart, valueStart + VALUE_CHARS)
    if (bracket && CHECKLIST_ITEM.test(rest)) continue
    const side = bracket ? readMarkerValue(rest) : readSideAfterLabel(rest, nextLine)
    const kind = ballot ? "ballot" : opinion ? "opinion" : "general"
    if (side === undefined) continue
    markers.push({ kind, side, leaning: side ?? readLeaning(rest), line, start, valueStart, isFenced: fence !== null })
  }
  return markers
}

function introducesQuote(line = ""): boolean {
  const end = line.slice(-200)
  return /:[*_]*$/.test(end) && INTRODUCES_QUOTE.test(end) && !/\bmy\b|我/i.test(end)
}

/** The speaker's own markers, in the order spoken. */
export function findMarkers(lines: readonly Line[]): Marker[] {
  const isAllFenced = lines.every(({ fence }) => fence !== null)
  let lastQuotedLine = Number.NaN
  return lines.flatMap((line, index) => {
    const mayAnswer = line.fence === null || ANSWER_FENCES.has(line.fence) || (isAllFenced && line.fence === "yaml")
    const markers = mayAnswer ? findMarkersOnLine(line, index, lines[index + 1]?.text ?? "") : []
    const isQuoted = markers.length > 0 && (lastQuotedLine === index - 1 || introducesQuote(lines[index - 1]?.text))
    if (isQuoted) lastQuotedLine = index
    return isQuoted ? [] : markers
  })
}

function textBetween(lines: readonly Line[], earlier: Marker, later: Marker): string {
  const texts = lines.slice(earlier.line, later.line + 1).map(({ text }, offset) => {
    const line = earlier.line + offset
    const from = line === earlier.line ? earlier.valueStart : 0
    return text.slice(from, line === later.line ? later.valueStart + CHARS_ON_MARKER : undefined)
  })
  return texts.join("\n")
}

function isCalledFinal(lines: readonly Line[], { line, start, valueStart }: Marker): boolean {
  return hasFinalWord(lines[line]?.text.slice(Math.max(0, start - CHARS_ON_MARKER), valueStart) ?? "")
}

function replaces(lines: readonly Line[], earlier: Marker, later: Marker): boolean {
  const between = textBetween(lines, earlier, later)
  // Of two votes that are both called final, the word picks neither.
  return hasChangeWord(between) || (hasFinalWord(between) && !isCalledFinal(lines, earlier))
}

/**
 * The side that `markers` come to. An unreadable last value gives nothing, never an earlier one,
 * since the speaker may have taken that back.
 */
export function readMarkedSide(lines: readonly Line[], markers: readonly Marker[]): Reading | undefined {
  if (!markers.at(-1)?.side) return undefined
  let reading: Reading | undefined
  let earlier: Marker | undefined
  for (const marker of markers) {
    if (!marker.leaning) continue
    const stands: boolean = !earlier || reading === marker.leaning || replaces(lines, earlier, marker)
    reading = stands ? marker.leaning : "contradiction"
    earlier = marker
  }
  return reading
}
