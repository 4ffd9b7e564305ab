import type { Context, Reply } from "../../commands/command.ts"
import { refuseIfRunning } from "../../engine/index.ts"
import { fold } from "../../log/fold.ts"
import { forgetRun } from "../../log/forget.ts"
import { Log } from "../../log/log.ts"
import { UnreadableRun } from "../../log/unreadable.ts"
import type { HistoryCall } from "./index.ts"

/** A run of an unknown kind may still be running, in a newer version. Its envelopes tell. */
function refuseIfAlive(log: Log, id: string): void {
  try {
    refuseIfRunning(fold(id, log.events(id)))
  } catch (error) {
    if (!(error instanceof UnreadableRun)) throw error
  }
}

export function forget({ run }: HistoryCall<"forget">, { project }: Context): Reply {
  using log = new Log(project.root)
  const id = log.resolve(run)
  refuseIfAlive(log, id)
  const wiped = forgetRun(log, id)
  const caveat = wiped
    ? ""
    : " Some of its text is still in the file, which another program has open or which needs a newer SQLite."
  return { text: `Forgot run ${id}.${caveat}\n`, json: () => ({ id, wiped }) }
}
