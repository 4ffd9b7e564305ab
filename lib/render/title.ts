import { oneLine } from "../base/text.ts"
import { excerpt } from "./prose/excerpt.ts"
import { type ViewedRun, verdictOf } from "./view.ts"

/** A longer topic most often names its own subject. */
const SHORT_TOPIC = 50
const SUBJECT_CHARS = 70

/** A topic such as "Which of those two?" leans on the chat, so what the run found it to be about follows it. */
export function titleOf(state: ViewedRun): string {
  const { topic, chat } = state.input
  const short = oneLine(topic, SHORT_TOPIC + 1)
  if (short.length > SHORT_TOPIC) return topic
  const subject = state.protocol.subject?.(state) || (chat ? excerpt(verdictOf(state) ?? "", SUBJECT_CHARS) : "")
  return subject ? `${short.replace(/\.$/, "")} — ${oneLine(subject, SUBJECT_CHARS)}` : topic
}
