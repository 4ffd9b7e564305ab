import * as v from "valibot"
import { Log } from "../log/log.ts"
import { statusOf } from "../log/owner.ts"
import { fields } from "../rules/check.ts"
import { stopRun } from "../run/claim.ts"
import { listingJson } from "../views/json.ts"
import { action } from "./action.ts"
import { RunName } from "./calls.ts"

export const stop = action(fields({ run: v.optional(RunName.wrapped) }), async ({ run }, context) => {
  using log = new Log(context.project.root)
  // Without a name the user means the run that is going, which after a resume need not be the newest.
  const candidates = (run ? [run] : log.unfinished()).map((name) => log.read(name))
  const running = candidates.find((state) => statusOf(state) === "running")
  if (!running) {
    const [named] = candidates
    const text = run && named ? `Run ${named.id} is already ${statusOf(named)}.\n` : "No run is going.\n"
    return { text, json: () => (run && named ? listingJson(named) : null) }
  }
  const state = await stopRun(log, running)
  const next = state.ending ? "had just finished" : `is paused. Continue it with \`moot resume ${state.id}\``
  return { text: `Run ${state.id} ${next}.\n`, json: () => listingJson(state) }
})
