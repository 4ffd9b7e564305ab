import type { Ending } from "../log/events.ts"
import type { AdviseInput } from "../log/inputs.ts"
import type { Run } from "../run/run.ts"
import { request, tagged } from "./prompt.ts"

const ADVISE =
  "You are the advisor. The agent in this conversation is stuck on the topic. Say what to do next and why, what it has " +
  "misjudged, and how to check the result. Decide, rather than list options. Use at most 300 words, and do not do the work for it."

export async function advise(run: Run, input: AdviseInput): Promise<Ending> {
  const prompt = [...tagged("conversation", input.conversation), ADVISE]
  const asked = request(input, input.judge, { phase: "advice", round: null, access: "opening", prompt })
  const { key } = await run.turn("advice", input.system ? { ...asked, system: input.system } : asked)
  return { outcome: "answered", stop: "answered", result: key }
}
