import { scanFences } from "../../replies/fences.ts"

/** Indented code, code spans, block quotes and quoted phrases, in which a mention is only being talked about. */
const NOT_SAID =
  /^(?:[ \t]*>| {4}|\t).*|(?<!`)(`{1,8})[^`]{1,2000}\1|"[^"]{1,2000}"|“[^”]{1,2000}”|‘[^’]{1,2000}’|「[^」]{1,2000}」|(?<!\w)'[^'\n]{1,2000}'(?!\w)/gm
const MENTION = /(?<![\w@./\\:=+-])@ricks(?![\w@/-]|\.\w)/i
const ASKING = /^\s*(?:(?:can|could|would) you )?(?:please,? )?ask\s+$/i
const DECLINED =
  /(?:\b(?:don't|don’t|do not|never|no need to) (?:\w+ ){1,2}|\bwithout (?:\w+ )?|(?:不要|不用|别)\S{0,3} ?)$/i

/** What a message asks of `@ricks`, or null if it asks nothing. */
export function ricksMention(message: string): string | null {
  if (!/@ricks/i.test(message)) return null
  const blank = (span: string): string => " ".repeat(span.length)
  const unfenced = scanFences(message).map(({ text, role }) => (role === "prose" ? text : blank(text)))
  const at = unfenced.join("\n").replace(NOT_SAID, blank).search(MENTION)
  if (at < 0) return null
  const before = message.slice(0, at)
  const after = message.slice(at + "@ricks".length).replace(/^[,:，：]/, "")
  if (DECLINED.test(before.slice(-80))) return null
  if (ASKING.test(before)) return after.replace(/^\s*(?:for|to|about)\b/i, "").trim()
  // In the middle of a sentence the mention is one of its words.
  return (before.trim() ? message : after).trim()
}
