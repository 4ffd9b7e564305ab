import * as v from "valibot"
import { type PayloadsOf, type Protocol, type Run, request, tagged } from "../../engine/index.ts"
import type { Ending } from "../../log/events.ts"
import { textOf } from "../../log/fold.ts"
import { inputFields } from "../../log/input.ts"
import { line, prose, section } from "../../render/blocks.ts"
import { followupHint } from "../followup/hint.ts"

/** The advisor sits as the judge, with no other seat. */
const AdvisorInput = v.object({
  ...inputFields,
  system: v.nullable(v.string()),
  /** The user typed it. Such a call does not count against `advisor.max_calls`. */
  byUser: v.optional(v.boolean(), false),
})
export type AdvisorInput = v.InferOutput<typeof AdvisorInput>

const ADVICE = { name: "advise", input: AdvisorInput, reading: v.never(), decision: v.never() }
type Advice = PayloadsOf<typeof ADVICE>

const FOR_AGENT = "You are the advisor. The agent in this conversation is stuck on the topic. "
const FOR_USER = "You are the advisor. The user asks you about the topic. "
const TASK =
  "Say what to do next and why, what has been misjudged, and how to check the result. Decide, rather than list " +
  "options. Use at most 300 words, and do not do the work yourself."

async function advise(run: Run<Advice>, input: AdvisorInput): Promise<Ending> {
  const prompt = input.byUser
    ? [FOR_USER + TASK]
    : [...tagged("conversation", input.chat?.text ?? ""), FOR_AGENT + TASK]
  const asked = request(input, input.judge, { phase: "advice", round: null, access: "opening", prompt })
  const { key } = await run.turn("advice", input.system ? { ...asked, system: input.system } : asked)
  return { outcome: "answered", stop: "answered", result: key }
}

export const advisorProtocol: Protocol<Advice> = {
  ...ADVICE,
  flow: 1,
  settings: "advisor",
  isQuiet: ({ byUser }) => !byUser,
  run: advise,
  overrides: () => ({ keepSessions: false }),
  kind: () => "advisor",
  blocks(state) {
    const advice = textOf(state, state.ending?.result)
    return advice ? section("Advice", prose(advice), line(followupHint(state))) : []
  },
}
