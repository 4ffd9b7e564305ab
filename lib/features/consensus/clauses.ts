import { undecorated } from "./characters.ts"
import type { Line } from "./own-lines.ts"
import { anyOf } from "./side.ts"

/* Cuts prose into the speaker's own clauses: no code, quotes, questions or concessions. */

export interface Clause {
  text: string
  /** The sentence up to this clause, which may hold its subject. */
  before: string
}

/** Patterns run on this much of a clause, so their time is linear in the message. */
const CLAUSE_CHARS = 400

/** A span in quotes or backticks. The apostrophes of "don't" and "it's" open none. */
const QUOTED = /"[^"]{0,400}"|“[^”]{0,400}”|「[^」]{0,400}」|‘[^’]{0,400}’\B|\B'[^']{0,400}'\B|`[^`]{0,400}`/g
/** A quoted "yes" after "I vote" is still the speaker's own. A quoted “我反对” is someone else's sentence. */
const ONE_WORD = /^.(?:[!-~]{1,8}|[^\s我]{1,3}).$/
/** The brackets in "我投[赞成]票" or "my vote is (no)". */
const BRACKETED_VALUE = /([是投为成我择:]|\bis |\bvote ) ?[[(]([一-鿿]{2,4}|yes|no)[\])]/g
const SENTENCE = /(?:[^.!?。]|\.\d)+[.!?。]*/g
/** A question, with or without its mark. */
const QUESTION = /\?[.!。]?$|[吗么呢][.!。]?$/
/** "Bob said: I vote yes" and "他表示:我同意", from the verb on. */
const REPORTED_SPEECH =
  /(?:\b(?:said|says|wrote|writes|replied|put it|told (?:me|us))|[^我来]说|写道|回复|[^我]表示) ?:.*/

const CLAUSE_END =
  /;|,? (?=(?:but|so|yet|however|although|though|while|whereas|because|even (?:if|though))\b)| ?— ?| - |: (?=i\b)|,?(?=但|不过|可是|然而|所以|因此|因为)/
/** A condition that limits the clause before it, as in "yes, but only if" or "同意,前提是". */
const LATE_CONDITION = /\b(?:only (?:if|when|once|after)|provided|as long as|on condition|unless)\b|前提|条件是/
const BREAK_BEFORE_CONDITION = new RegExp(`[,;.。]? ?(?:but |但是?|不过|— ?|- )?(?=${LATE_CONDITION.source})`, "g")
/** An opening such as "although it is slow," or "虽然有风险,". */
const CONCESSION =
  /^(?:although|though|while|whereas|even (?:if|though)|unlike|despite|(?:on |as to |regardless of )?whether|if you ask me|虽然|虽说|尽管|即使|即便|就算|无论|不管)[^,]*(?:,|$)/
const UNREAL = new RegExp(
  anyOf(
    "\\b(?:if|unless|suppose|supposing|assuming|provided|until|once|only when|only after|whether|pending)\\b",
    "\\b(?:as long as|so long as|as soon as|on condition|subject to|in principle|in theory|in general|on paper)\\b",
    "\\b(?:would|could|might|had|were|maybe|perhaps|probably|(?:before|when|should|whenever) i)\\b|^should\\b|'d\\b",
    "如果|假如|假设|倘若|若(?!干)|要是|除非|只要|只有|前提|条件是|有条件|否则|是否|原则上|理论上|的话|一旦|也许|或许|(?:^|[^刚人])才",
    "(?:^|,)[等待](?!等)|(?:^|[^不])再(?:投|同意|赞成|支持|表态|批准)|(?:[后了],?我?|[^,那]我)(?:就|便|即)(?:会|可以?|能)?(?:投|同意|赞成|支持)",
  ),
)

/** False for a condition or a wish, such as "I would vote yes". */
export const isAsserted = (clause: string): boolean => !UNREAL.test(clause)

/** Wordings that only look negative or conditional, each with its plain form. */
const PLAIN_WORDINGS: [RegExp, string][] = [
  [/(?:没有?|找不到|想不出|看不出)(?:任何|什么)?(?:理由|道理)不(?=投|赞|同意|支持|批准|通过|反对)/g, ""],
  [/没有?(?:什么|啥)(?:好|可)?不(同意|赞成|支持)的|(?:这个..)?没有不(同意|赞成|支持|通过)的(?:道理|理由)/g, "$1$2"],
  [/(?:没有?|找不到|想不出|看不出)(?:任何|什么)?不(同意|赞成|支持)的理由/g, "$1"],
  [/[岂怎哪]能不|不得不|不会不|不可能不|不能不|无法不|没法不|很难不/g, "只能"],
  [/不再反对|不再犹豫/g, "现在"],
  [
    /\b(?:i (?:can )?(?:see|have|find) no|there(?:'s| is) no|i (?:can't|cannot|don't) (?:see|find|think of) (?:any|a)|^no) (?:good )?reason (?:not to|why (?:we|i) (?:shouldn't|should not|can't))\b/g,
    "i must",
  ],
  [/\b(?:can't|cannot) (?:not|help but|but)\b|\bhave no (?:choice|option) but to\b/g, "must"],
  [/\bcould(?: not|n't) agree more\b/g, "concur"],
  // Before another sentence, this is surprise as often as refusal.
  [/\bno way! /g, ""],
  [/\bcould go either way\b/g, "am neutral"],
  [/\bi(?:'d| would) (?:like|love) to (?=vote|cast|change|approve|second|switch|withdraw)/g, "i "],
]
const MAY_HAVE_PLAIN_WORDING =
  /不|no way!|reason (?:not|why)|(?:t|help|choice|option) (?:but|not)\b|could|(?:'d|would) l/

function plainProse(line: string): string {
  const unquoted = line.replace(QUOTED, (span) => (ONE_WORD.test(span) ? span.slice(1, -1) : " … "))
  const bare = undecorated(unquoted.replace(/^-1\b/, "rejected")).replace(BRACKETED_VALUE, "$1$2")
  const text = LATE_CONDITION.test(bare) ? bare.replace(BREAK_BEFORE_CONDITION, " ") : bare
  if (!MAY_HAVE_PLAIN_WORDING.test(text)) return text
  return PLAIN_WORDINGS.reduce((plain, [wording, form]) => plain.replace(wording, form), text)
}

export function splitClauses(lines: readonly Line[]): Clause[] {
  const clauses: Clause[] = []
  for (const line of lines) {
    if (line.fence !== null) continue
    for (const sentence of plainProse(line.text).match(SENTENCE) ?? []) {
      if (QUESTION.test(sentence)) continue
      let before = ""
      const ownWords = sentence.includes(":") ? sentence.replace(REPORTED_SPEECH, "") : sentence
      for (const whole of ownWords.split(CLAUSE_END)) {
        const clause = whole.trim().replace(CONCESSION, "")
        // A condition past the cut still limits the clause.
        if (clause.length > CLAUSE_CHARS && !isAsserted(clause)) continue
        const text = clause
          .slice(0, CLAUSE_CHARS)
          .replace(/[.!。~]{1,9}$/, "")
          .trim()
        if (text) clauses.push({ text, before })
        before = `${before}${text},`.slice(-CLAUSE_CHARS)
      }
    }
  }
  return clauses
}
