import { anyOf } from "./side.ts"

/* Words with which speakers say that they changed their minds. "This change is risky" and "the final stage" do not. */

const ANSWER = "(?:vote|ballot|answer|decision|verdict|stance|position|recommendation|call|mind)"
const CHANGE_VERB = "(?:chang|switch|flipp?|revis|revers|updat|amend|correct)(?:e|ed|ing)?"
const CLAUSE_START = "(?:^|[\\n.,;:!?(\\[—-])[ *_#]{0,6}"

const CHANGE_WORDS = new RegExp(
  anyOf(
    `\\b(?:i|i've|i have|i'm|i am|i'll|${ANSWER}) ${CHANGE_VERB}\\b`,
    `\\b${CHANGE_VERB} (?:(?:my|of) )?(?:${ANSWER}|heart|that|myself)\\b`,
    `${CLAUSE_START}(?:changed|changing|switching|revised|updated?|corrected|amended|edit|final|finally|wait|sorry|oops)(?: to\\b|[*_]{0,2} ?(?:$|[\\n.,:!)\\]—-]))`,
    `${CLAUSE_START}(?:but |no |ok )?(?:actually|wait)\\b(?! (?:for|until|times?)\\b)`,
    `\\b(?:new|current) ${ANSWER}\\b|\\bcorrection\\b|\\bon (?:further )?(?:reflection|second thoughts?)\\b|\\breconsider`,
    "\\b(?:scratch|strike|ignore|disregard) (?:that|the above|my)\\b|\\btake (?:that|it) back\\b|\\btake back\\b",
    "\\bi (?:was wrong|stand corrected|meant|misspoke|misread|retract|withdraw)\\b|\\b(?:my mistake|typo[.,:!)])",
    "\\b(?:convinced|persuaded) me\\b|\\bwon me over\\b",
    "[改转][为成] ?(?:[:\\n[]|$|投|不?(?:赞|同意|支持|通过)|反对|否决|中立|弃权)",
    "改投|改票|改口|转投|为准|更正|纠正|订正|改变了?我?的?(?:主意|想法|立场|看法)|改主意|收回|撤回|作废",
    "(?:重新|再三?|仔细)(?:考虑|想|评估|权衡)|想了想|转念|[说写投打看]错了|被说服|(?:修正|更新|修改|更改)(?:后的?)?(?:投票|立场|:)|(?:等等|等一下|慢着|不对)[,!。.]",
  ),
)
/** "Final vote" or "最终立场". */
const FINAL = new RegExp(`\\bfinal ${ANSWER}\\b|最[终后]的?(?:投票|表决|立场|态度|意见|结论|决定|:)`)
/** "I have not changed my mind" and "没有改变主意" deny a change. "(changed from yes)" tells of an older one. */
const NO_CHANGE =
  /(?:\b(?:not|never|no|nothing|without)|n't) (?:[a-z]+ )?(?:chang|switch|correct|reconsider)|\bchanged from\b|(?:不会?|没有?|无需|未)(?:改|更正|收回|撤回)/g

/** These take back what was just said, whether or not another side follows. */
const RETRACTION =
  /\b(?:scratch|strike|disregard) that\b|\btake (?:that|it) back\b|\bon second thought|\bcorrection:|更正(?:一下)?[:,]|不对,应该|收回|改主意/i

const lowerCase = (text: string): string => text.toLowerCase().replaceAll("’", "'")

export const hasChangeWord = (text: string): boolean => CHANGE_WORDS.test(lowerCase(text).replace(NO_CHANGE, " "))
export const hasRetraction = (text: string): boolean => RETRACTION.test(text)
export const hasFinalWord = (text: string): boolean => FINAL.test(lowerCase(text))
