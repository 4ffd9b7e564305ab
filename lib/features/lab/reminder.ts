export const REMINDER = "(If I am asking for several models' work, load the design-lab skill first.)"

const SEVERAL =
  /\b(?:multi[- ]?model|(?:multiple|several|different|all (?:the |my )?(?:configured )?) ?(?:AI )?(?:models|LLMs))\b|多个?模型|多种模型/i
const WORK = /\b(?:design|plans?|planning|review|ask|compare|opinions?)\b|设计|方案|计划|评审|审查|对比/i
const LAB =
  /\bdesign[- ]lab\b|\bblind(?:ly)?[- ]review|\banonymous(?:ly)? review|\breview (?:the |my )?current (?:code|changes)|盲审|匿名评审|(?:评审|审查)当前/i

export function asksForSeveralModels(message: string): boolean {
  return LAB.test(message) || (SEVERAL.test(message) && WORK.test(message))
}
