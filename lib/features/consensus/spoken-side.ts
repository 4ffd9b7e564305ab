import { hasChangeWord } from "./change-words.ts"
import { hasChinese } from "./characters.ts"
import { type Clause, isAsserted, splitClauses } from "./clauses.ts"
import type { Line } from "./own-lines.ts"
import { CHINESE_PHRASES } from "./phrases-chinese.ts"
import { ENGLISH_PHRASES } from "./phrases-english.ts"
import { anyOf, type PhraseKind, type PhraseRule, type Reading, type Side } from "./side.ts"

/* Finds the phrases with which a speaker takes a side in prose, and the side that they come to. */

interface Phrase {
  kind: PhraseKind
  side: Side
  start: number
}

const ALL_PHRASES = [...CHINESE_PHRASES, ...ENGLISH_PHRASES]

/** Before a phrase, these make it someone else's, an earlier one, or a denied one. */
const DISOWNS = new RegExp(
  anyOf(
    "\\b(?:said|says?|wrote|writes|claims?|thinks|asks?|asked|told|hope|expects?|assumes?|usually|normally)\\b[^,]*,?[^,]{0,3}$",
    "\\b(?:(?:last|previous|first) (?:round|time)|earlier|initially|originally|at first)\\b[^,]*,?[^,]{0,3}$",
    "(?:n't|\\b(?:not|never|no way|no reason|why|doubt|nobody|no one)\\b)[^,]*$",
    "(?:[^来实话]说|^说|表示|认为|以为|声称),?$",
    "(?:说(?!服|明|实话)|认为|以为|觉得|请|建议|希望|要求|[让劝逼问]|起初|最初|一开始|原本|原先|本来|之前|此前|上一?[轮次]|曾|不是|并非|不会|不代表|不等于|不意味)[^,]*$",
  ),
)
/** The end of "Ship it, they said". */
const ATTRIBUTION = /, (?:(?!i )[a-z]+ ){1,2}(?:said|says|wrote)$|, (?:said|says) [a-z ]+$|,[他她]们?说$/
/** "I can't support it yet" and "I support or oppose" take no side. */
const HEDGE =
  /\b(?:either|nor|yet|or (?:oppose|reject|support|against|no|yes))\b|也不(?:反对|赞|支持|同意)|暂时?(?:不|无法)|还(?:不能|无法)/
/** Someone else as the subject of a sentence, as in "李工看了数据,改为赞成" or "Bob: approved", with no "I" since. */
const OTHER_SUBJECT = new RegExp(
  `${anyOf(
    "(?:^|,)(?:[他她你您]|大家|有人|老板|领导|客户|法务|[^,我]{1,4}那边|多数|其他|[老小][王李张刘陈赵周]|[一-鿿]{1,4}(?:工|总|老师|经理|团队|组|部门?|员|师)(?=[^作具件署体])|[甲乙丙对正反]方)",
    "^(?:he|she|they|according to|per)\\b",
  )}(?:(?!我|\\b(?:i|me|my)\\b).)*$`,
)
const FIRST_PERSON = /我|本人|\b(?:i|me|my)\b/
/** "Bob: approved" and "Tests: approved" are about the word before the colon. These words point at the speaker. */
const OWN_LEAD_IN =
  /\b(?:i|me|my|short|line|word|tl;dr|said|update|correction|overall|summary|verdict)\b[^:]*$|(?:我[^们,]{0,6}|为准|更正|更正一下|总之|一句话|最终|综上)$/
const CONJUNCTION = /^(?:(?:so|but|and|yet|however),? |但是?|不过|可是|然而|所以|因此)/

function isOwn(kind: PhraseKind, phrase: string, earlierInClause: string, earlierInSentence: string): boolean {
  if (phrase.startsWith(":") && !OWN_LEAD_IN.test(earlierInClause)) return false
  // A phrase that opens with its comma is past the reach of a denial before it.
  if (DISOWNS.test(/^[,:]/.test(phrase) ? `${earlierInClause},` : earlierInClause)) return false
  const mayBorrowSubject = !FIRST_PERSON.test(phrase) && (kind === "hint" || hasChinese(phrase))
  return !(mayBorrowSubject && OTHER_SUBJECT.test(earlierInSentence + earlierInClause))
}

function selectRules(text: string): readonly PhraseRule[] {
  if (!hasChinese(text)) return ENGLISH_PHRASES
  return /[a-z1]/.test(text) ? ALL_PHRASES : CHINESE_PHRASES
}

/** The phrases with which the speaker takes a side in a clause, in the order spoken. */
function findPhrases({ text, before }: Clause, kinds: readonly PhraseKind[]): Phrase[] {
  const core = text.replace(CONJUNCTION, "")
  const phrases: Phrase[] = []
  for (const { kind, side, cue, pattern } of selectRules(core)) {
    const found = kinds.includes(kind) && cue.test(core) ? pattern.exec(core) : null
    if (!found || ((side === "for" || side === "against") && HEDGE.test(core))) continue
    const isOwnPhrase = isOwn(kind, found[0], core.slice(0, found.index), before)
    if (isOwnPhrase && !ATTRIBUTION.test(core.slice(found.index))) phrases.push({ kind, side, start: found.index })
  }
  if (phrases.length && !isAsserted(text)) return []
  return phrases.sort((a, b) => a.start - b.start)
}

const KINDS = ["ballot", "opinion", "hint"] as const
/** In prose, a contrast or a conclusion is enough to let a later side replace an earlier one. */
const TURN =
  /\b(?:but|so|however|actually|now|final|finally|instead|on balance)\b|但|不过|所以|现在|最终|改[为投成]|转[为投向而]/
const CONTRAST = /^(?:but|however|yet|though|although|except|that said)\b|^(?:但|不过|可是|然而|只是)/
/** The speaker has not decided: "I'll vote later", "still reading", "还没想好". */
const DEFERS = new RegExp(
  anyOf(
    "\\b(?:haven't|have not|not yet) (?:[a-z]+ )?(?:decided|read|reviewed|checked|finished|looked|voted|made up)",
    "\\b(?:still (?:reading|reviewing|thinking|deciding)|need (?:more|some) (?:time|data|info)|take a look|get back to|not sure)",
    "\\b(?:vote|decide|review it|read it) (?:later|tomorrow|after)|\\b(?:not a vote|just kidding|before (?:i|we) (?:vote|decide))",
    "还没有?(?:想好|决定|看|读|定)|还在(?:看|考虑|评估)|再(?:讨论|看看|想想|考虑|说|决定|投|表态)|稍后|回头|开玩笑",
  ),
)

/** "LGTM, but it loses data" and "Fine by me. I'll vote later" are no vote. */
function isHintQualified(clauses: readonly Clause[], lastHint: number, side: Reading | undefined): boolean {
  if (clauses.some(({ text }) => DEFERS.test(text))) return true
  return side === "for" && clauses.slice(lastHint + 1).some(({ text }) => CONTRAST.test(text))
}

/** The side that the speaker's phrases of each kind come to. */
export function readSpokenSides(lines: readonly Line[]): Partial<Record<PhraseKind, Reading>> {
  const sides: Partial<Record<PhraseKind, Reading>> = {}
  const clauses = splitClauses(lines)
  const statements = clauses.map((clause) => findPhrases(clause, ["ballot", "opinion"]))
  const lastStatement = statements.findLastIndex((phrases) => phrases.length > 0)
  let lastSide = -1
  let lastHint = -1
  for (const [index, clause] of clauses.entries()) {
    // A statement outranks every hint before it, so those are not looked for.
    const phrases = index > lastStatement ? findPhrases(clause, ["hint"]) : (statements[index] ?? [])
    if (!phrases.length) continue
    const sinceLastSide = lastSide < 0 ? [] : clauses.slice(lastSide + 1, index + 1)
    const hasChanged = sinceLastSide.some(({ text }) => hasChangeWord(text))
    const hasTurned = hasChanged || sinceLastSide.some(({ text }) => TURN.test(text))
    // "I vote yes. On reflection, I oppose it" leaves no ballot to outrank the opinion.
    if (hasChanged) for (const kind of KINDS) if (phrases.every(({ side }) => side !== sides[kind])) delete sides[kind]
    for (const { kind, side } of phrases) {
      // "I withdraw my yes. It's a no" and "I vote yes. I withdraw my vote" say their own change.
      const isWithdrawal = sides[kind] === "abstain" || side === "abstain"
      const stands = !sides[kind] || sides[kind] === side || isWithdrawal || (hasTurned && kind !== "hint")
      sides[kind] = stands ? side : "contradiction"
      if (kind === "hint") lastHint = index
    }
    lastSide = index
  }
  // "我同意,这确实很难,需要再讨论" agrees with a remark.
  if (sides.opinion === "for" && clauses.slice(lastSide).some(({ text }) => DEFERS.test(text))) delete sides.opinion
  if (sides.hint && isHintQualified(clauses, lastHint, sides.hint)) delete sides.hint
  return sides
}
