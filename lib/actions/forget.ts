import { Log } from "../log/log.ts"
import { fields } from "../rules/check.ts"
import { refuseIfRunning } from "../run/claim.ts"
import { action } from "./action.ts"
import { RunName } from "./calls.ts"

/** The run must be named: a bare `forget` would delete whichever happened to be last. */
export const forget = action(fields({ run: RunName.wrapped }), ({ run }, context) => {
  using log = new Log(context.project.root)
  const state = log.read(run)
  refuseIfRunning(state)
  const wiped = log.forget(state.id)
  const caveat = wiped ? "" : " Another program is reading the log, so its text leaves the file only when that closes."
  return { text: `Forgot run ${state.id}.${caveat}\n`, json: () => ({ id: state.id, wiped }) }
})
