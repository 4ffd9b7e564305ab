import { hasChangeWord } from "./change-words.ts"
import { type Clause, clausesOf } from "./clauses.ts"
import { findPhrases } from "./find-phrases.ts"
import type { Line } from "./own-lines.ts"
import { anyOf, type PhraseKind, type Reading } from "./side.ts"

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
export function spokenSides(lines: readonly Line[]): Partial<Record<PhraseKind, Reading>> {
  const sides: Partial<Record<PhraseKind, Reading>> = {}
  const clauses = clausesOf(lines)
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
