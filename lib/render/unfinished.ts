import { statusOf } from "../log/owner.ts"
import type { Block } from "./blocks.ts"
import { bullets, line, section } from "./blocks.ts"
import { needsOtherModel, openFailures } from "./failures.ts"
import type { ViewedRun } from "./view.ts"

/** What stands in the verdict's place in a run that has not finished: why, what to mend, and how to go on. */
export function unfinishedBlocks(state: ViewedRun): Block[] {
  const { id, ending, pause, imported } = state
  if (ending) return []
  if (statusOf(state) === "running") return section("Running", line(`Stop it with \`/moot stop ${id}\`.`))
  const detail = pause?.detail ?? "The process that ran it has ended."
  const failures = pause?.reason === "no_quorum" ? openFailures(state) : []
  const cause = (failures.length > 0 && pause?.summary) || detail
  const verb = imported ? "fork" : "resume"
  const next = [
    !(failures.length && needsOtherModel(state)) &&
      `Recorded turns are kept. ${failures.length ? "Once that is mended, continue" : "Continue"} with \`/moot ${verb} ${id}\`, or \`moot ${verb} ${id}\` in a shell.`,
    pause?.reason === "limit" && "Only the user can lift a spending pause. A resume grants the same allowance again.",
    pause?.reason === "no_quorum" &&
      `If a model stays down, seat another with \`/moot fork ${id} --seat <seat>=<provider/model>\`.`,
  ]
  return section("Paused", line(cause), bullets(failures), ...next.flatMap((text) => (text ? line(text) : [])))
}
