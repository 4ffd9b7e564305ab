import type { Feature } from "../config/schema.ts"
import { isImported, type RunState } from "../log/fold.ts"
import type { Input } from "../log/inputs.ts"
import { Log } from "../log/log.ts"
import { statusOf } from "../log/owner.ts"
import { FLOWS } from "../protocols/protocols.ts"
import { fields } from "../rules/check.ts"
import { Refusal } from "../rules/refusal.ts"
import { refuseIfRunning, resumeRun } from "../run/claim.ts"
import { action } from "./action.ts"
import { RunName } from "./calls.ts"
import { carryOut, concluded } from "./launch.ts"
import { openVenue } from "./venue.ts"

export const FEATURE_OF: Record<Input["protocol"], Feature> = {
  discuss: "discuss",
  refine: "ricks",
  advise: "advisor",
  panel: "lab",
  review: "lab",
}

export function refuseOtherFlow({ id, input }: RunState): void {
  if (input.flow === FLOWS[input.protocol]) return
  throw new Refusal(
    `Run ${id} was started by a version whose steps differ. It can be replayed and exported, but not continued.`,
  )
}

export const resume = action(fields({ run: RunName }), async ({ run }, context) => {
  using log = new Log(context.project.root)
  const state = log.read(run)
  if (state.ending) {
    const reply = concluded(state, context)
    const paused = log.unfinished().find((id) => statusOf(log.read(id)) === "paused")
    return {
      ...reply,
      text: `Run ${state.id} had already finished.${paused ? ` Run ${paused} is paused; name it to resume it.` : ""}\n\n${reply.text}`,
    }
  }
  if (isImported(state)) {
    throw new Refusal(
      `Run ${state.id} was imported, so it only replays. \`moot fork ${state.id}\` continues it on your models.`,
    )
  }
  if (context.caller === "tool" && state.pause?.reason === "limit") {
    throw new Refusal(
      `Run ${state.id} paused at its spending limit, which only the user can lift, with \`/moot resume ${state.id}\`.`,
    )
  }
  refuseOtherFlow(state)
  refuseIfRunning(state)
  const venue = await openVenue(context, FEATURE_OF[state.input.protocol])
  return await carryOut(resumeRun(log, state, venue.host.chat), venue)
})
