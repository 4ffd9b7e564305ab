import { plural } from "../../base/text.ts"
import type { RunState } from "../../log/fold.ts"
import { addUsage, NO_USAGE } from "../../log/usage.ts"
import { cost } from "../totals.ts"

/** What a run had come to by each of its events, for the replay bar. A fork has not paid for what it took over. */
export function describeRunningTotals({ events }: RunState): Map<number, string> {
  let answers = 0
  let spent = NO_USAGE
  return new Map(
    events.map((event) => {
      if (event.type === "run.forked") spent = NO_USAGE
      if (event.type === "turn.ended" && event.outcome.ok) answers++
      if (event.type === "turn.ended" || event.type === "turn.errored") spent = addUsage(spent, event.usage ?? NO_USAGE)
      return [event.seq, `${plural(answers, "answer")} · ${spent.input + spent.output} tokens · cost ${cost(spent)}`]
    }),
  )
}
