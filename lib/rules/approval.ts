import * as v from "valibot"
import { ownLines, undecorated, withoutThinking } from "./speech.ts"

export type Strategy = "exact" | "normalized" | "json"

export interface Approval {
  kind: "approval"
  approved: boolean
  reason: string
  /** Null for an approval, and for an objection that came without a whole plan. */
  plan: string | null
}

const APPROVED: Approval = { kind: "approval", approved: true, reason: "", plan: null }

/** The surest form first. */
const PLAN_LABELS = [
  /^[ \t#*_]{0,12}PLAN[*_]{0,3}[:：][*_]{0,3}/m,
  /^[ \t#*_]{0,12}(?:(?:full|revised|updated|new|corrected|final) ){0,2}(?:plan|计划|方案)[ \t*_]{0,6}(?:[:：][*_]{0,3}|$)/im,
  /\bPLAN[*_]{0,3}[:：][*_]{0,3}/,
  /(?:(?:revised|updated|corrected) plan|(?:修改|修订|更新)后的(?:计划|方案))[*_]{0,3}[:：][*_ ]{0,3}$/im,
]
const REASON_LABEL = /(?:^[ \t#*_]{0,12}(?:reasons?|理由|原因)[ \t*_]{0,6}(?:[:：][*_]{0,3}|$))/im
const NO_PLAN = /^(?:<[^\n]*>|\[[^\n]*\]|n\/a|none|unchanged|no changes?(?: needed| required)?|as is|无|不变)?[.。]?$/i
/** Marks of a plan that leaves part of itself out. */
const ELISION =
  /^(?:the )?(?:same )?as (?:above|before)\b|\b(?:rest|remainder|everything else|(?:other|remaining) (?:steps|sections)|steps? \d+ ?(?:-|–|to) ?\d+)\b[^.\n]{0,40}\b(?:unchanged|the same|as before|as above)\b|[[(](?:unchanged|same as (?:before|above)|truncated|\.\.\.)[\])]|(?:\.\.\.|…)$|其余[^。\n]{0,12}不变/i

const YES =
  /^(?:(?:so|my|final|the|overall),? )*(?:(?:verdict|answer|decision|vote|review|结论|回答|答案)(?: is)? ?:? ?)?(?:yes|approved?|i approve(?: (?:it|this|the plan))?|lgtm|同意|通过|批准)(?![a-z])\s*/i
/** Words that may follow a yes must be praise or courtesy. Anything else may describe a fault, and is asked about. */
const PRAISE =
  /\b(?:as[ -](?:is|written)|approved?|lgtm|no|nothing|none|(?:couldn't|could not|can't|didn't|did not) find|covers?|covered|complete|sound|correct(?:ly)?|right|good|great|fine|solid|ready|clear|safe|handles|addresse[sd]|meets|matches|works|well|sufficient|reasonable|sensible|thorough|ok(?:ay)?|checked|verified|reviewed|ship it|thanks?|let me know|happy to)\b|没有|无需|完整|可行|合理|可以|正确|清晰/i
const NO = /^(?:(?:verdict|answer|decision) ?: ?)?(?:no|rejected|not approved|不同意|不通过)(?:$| ?[,:—–-])/i
const DEMAND =
  /\b(?:however|except|unless|provided|assuming|only if|as long as|after (?:you|fixing|adding)|subject to|must|ought|needs? (?:to|an?)|ha(?:s|ve) to|please|recommend|suggest|caveat|with (?:one|two|the following|these|some|minor)\b)|^(?:but|if|once|just|also|first|add|remove|change|move|fix|make|ensure|use|replace|swap|drop|include|put|run|update|rename|split|consider|do not|don't|never)\b|但|不过|除非|前提|只要|必须|需要|建议|请/i
/** Words that are as often in a complaint as in praise. */
const DOUBT =
  /\b(?:but|though|although|once|should|needs?|needed|required?|missing|lacks?|forgot|wrong|broken|instead|with an?|not|no|nothing|never)\b|n't\b|应该|应当|缺少|不/i
/** Phrases that hold a word of demand and demand nothing. */
const CONTENT =
  /\b(?:no|nothing|not|without)\b[^,;]{0,30}?\b(?:needed|required|missing|wrong|broken|needs? (?:to )?\w+)|\bneeds? no \w+|\bno (?:\w+ )?(?:changes?|blockers?|issues?|objections?|faults?|concerns?|problems?|notes)\b|\bnothing (?:to \w+|else|blocking|stands out)|\bbut (?:i )?(?:couldn't|could not|can't|didn't|did not) find\b|\bbut (?:i )?found no(?:ne|thing)?\b|(?:无需|不需要|没有需要)\S{0,4}/gi

const squeezed = (text: string): string => text.replace(/\s+/g, " ").trim()

/** White space aside, the same text. */
export function isSamePlan(a: string, b: string): boolean {
  return squeezed(a) === squeezed(b)
}

function objection(reason: string, plan: string | null): Approval {
  const isWhole = plan !== null && !ELISION.test(plan) && (plan.match(/^[ \t]*```/gm) ?? []).length % 2 === 0
  return {
    kind: "approval",
    approved: false,
    reason: (isWhole || !plan ? reason : `${reason}\n${plan}`).trim(),
    plan: isWhole ? plan : null,
  }
}

function sentencesOf(text: string): string[] {
  return ownLines(text)
    .filter(({ fence }) => !fence || fence === "text")
    .flatMap((line) => line.text.split(/(?<=[.!?。！？])(?!\d)/))
    .map((sentence) =>
      undecorated(sentence.slice(0, 1000).replaceAll("’", "'"))
        .replace(/[.!。]+$/, "")
        .replace(/^reason ?: ?/i, ""),
    )
    .filter(Boolean)
}

const withoutContent = (sentence: string): string => sentence.replace(CONTENT, "").replace(/^[\s,;:—–(-]+/, "")
const demands = (sentence: string): boolean => DEMAND.test(withoutContent(sentence))
const doubts = (sentence: string): boolean => demands(sentence) || DOUBT.test(withoutContent(sentence))
const praises = (sentence: string): boolean => sentence === "" || (PRAISE.test(sentence) && !doubts(sentence))

/** A reply that brings no plan. It approves only with a yes of its own and not one word of demand or doubt. */
function readWithoutPlan(text: string): Approval | null {
  const sentences = sentencesOf(text)
  const yes = sentences.findLastIndex((sentence) => YES.test(sentence))
  const rest = sentences[yes]?.replace(YES, "")
  const reason = text.replace(REASON_LABEL, "")
  if (rest === undefined) return REASON_LABEL.test(text) || NO.test(sentences[0] ?? "") ? objection(reason, null) : null
  if (sentences.some((sentence) => sentence.endsWith("?") || NO.test(sentence))) return null
  const after = [rest, ...sentences.slice(yes + 1)]
  if (after.some(demands)) return objection(reason, null)
  return after.every(praises) && !sentences.slice(0, yes).some(doubts) ? APPROVED : null
}

const JsonReply = v.object({
  approve: v.optional(v.boolean()),
  verdict: v.optional(v.string(), ""),
  reason: v.nullish(v.string(), ""),
  plan: v.nullish(v.string(), ""),
})

function readJson(text: string, current: string): Approval | null | undefined {
  try {
    const { approve, verdict, reason, plan } = v.parse(
      JsonReply,
      JSON.parse(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1)),
    )
    const yes = approve ?? /^(?:yes|approved?)$/i.test(verdict)
    if (!NO_PLAN.test(plan.trim()) && !(yes && isSamePlan(plan, current))) return objection(reason, plan.trim())
    if (yes && !sentencesOf(reason).some(doubts)) return APPROVED
    return reason ? objection(reason, null) : null
  } catch {
    return undefined
  }
}

function readProse(text: string, label: RegExpExecArray | null | undefined, current: string): Approval | null {
  if (!label) return readWithoutPlan(text)
  const head = text.slice(0, label.index)
  const plan = text.slice(label.index + label[0].length).trim()
  if (NO_PLAN.test(plan)) return readWithoutPlan(head)
  if (isSamePlan(plan, current) && readWithoutPlan(head)?.approved) return APPROVED
  // With a yes and no reason, what follows the label is a remark on the plan unless it has a plan's length.
  const saysYes = sentencesOf(head).some((sentence) => YES.test(sentence))
    ? !plan.includes("\n")
    : /\n[^\w\n]*YES\W*$/.test(plan)
  if (saysYes && !REASON_LABEL.test(head)) return readWithoutPlan(`${head}\n${plan}`)
  const reasonAt = REASON_LABEL.exec(head)
  return objection(reasonAt ? head.slice(reasonAt.index + reasonAt[0].length) : head, plan)
}

/** Reads a reviewer's reply to the plan `current`. Null means unclear, which is never a yes. */
export function readApproval(reply: string, strategy: Strategy, current = ""): Approval | null {
  const text = withoutThinking(reply)
  if (strategy === "exact" && text === "YES") return APPROVED
  const allowed = (reading: Approval | null, mayApprove: boolean): Approval | null =>
    reading?.approved && !mayApprove ? null : reading

  const label = PLAN_LABELS.map((pattern) => pattern.exec(text)).find(Boolean)
  const isObject = /^(?:```(?:json)?\s*)?\{/.test(text)
  const json = isObject || (strategy === "json" && !label) ? readJson(text, current) : undefined
  if (json !== undefined || isObject) return allowed(json ?? null, strategy !== "exact")
  return allowed(readProse(text, label, current), strategy === "normalized")
}
