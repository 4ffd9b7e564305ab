import { clip, roomBeside } from "../../base/tokens.ts"
import { materials, type Run, request, tagged } from "../../engine/index.ts"
import { type RunState, textOf } from "../../log/fold.ts"
import { type Block, line, prose, section } from "../../render/blocks.ts"
import { wholeReply } from "../../replies/markers.ts"
import * as prompts from "./prompts.ts"
import type { Review, ReviewInput } from "./schema.ts"

/* Holds a change against the plan that it follows. A plan can be wrong, so this never bears on the verdict. */

const KEY = { batch: "plan", id: "check" }

export async function checkAgainstPlan(run: Run<Review>, input: ReviewInput): Promise<void> {
  const { plan, judge, changes } = input
  if (!plan) return
  const room = Math.min(input.budget, roomBeside(judge.window, materials(input)) * 0.8)
  const prompt = [
    ...tagged("plan", clip(plan.text, room / 2)),
    ...tagged("diff", clip(changes.map(({ patch }) => patch).join(""), room / 2)),
    prompts.allChanged(changes.map(({ path }) => path)),
    prompts.PLAN_CHECK,
  ]
  const asked = request(input, judge, { id: KEY.id, phase: "plan", round: 1, role: "judge", access: "opening", prompt })
  await run.turns(KEY.batch, [asked], { need: 0 })
}

/** Null where there was no plan, no answer, or the change is about something else. */
export function findPlanReport(state: RunState<Review>): string | null {
  const text = textOf(state, `${KEY.batch}/${KEY.id}`)
  return text === null || wholeReply(text) === "unrelated" ? null : text
}

export function planBlocks(state: RunState<Review>): Block[] {
  const text = findPlanReport(state)
  if (text === null) return []
  const said =
    wholeReply(text) === "as planned" ? line("The judge found nothing left out or done otherwise.") : prose(text)
  return section(`Against the plan in ${state.input.plan?.path}`, said)
}
