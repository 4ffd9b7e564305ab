import type { RunState } from "../log/fold.ts"
import type { Input } from "../log/inputs.ts"
import { messageOf } from "../rules/refusal.ts"
import { labFiles } from "../views/lab-files.ts"
import { reserveFolder, writeArtifacts } from "../workspace/artifacts.ts"
import { isSuperseded } from "./lab-plans.ts"
import type { Venue } from "./venue.ts"

/** Gives a new run or a fork a folder of its own, unless it works on plans that already have one. */
export function withFolder(input: Input, { context, settings }: Venue): Input {
  if (!("folder" in input) || (input.protocol === "panel" && input.plans.length > 0)) return input
  const name = input.protocol === "review" ? "code-review" : input.topic
  return { ...input, folder: reserveFolder(context.project.root, settings.lab.output_dir, name) }
}

/** Writes a lab run's files, and returns what the user should know about that. An imported run writes nothing. */
export function writeFolder(state: RunState, root: string): string[] {
  const { input } = state
  if (!("folder" in input) || state.foreign) return []
  try {
    if (isSuperseded(root, state))
      return ["The plans have been revised since this run, so their files were left as they are."]
    return writeArtifacts(root, input.folder, labFiles(state, input)).map(
      (copy) => `A file that you had edited was replaced. Your text is kept in ${copy}.`,
    )
  } catch (error) {
    // The run is paid for and in the log, so its result must still reach the user.
    return [`The files could not be written: ${messageOf(error)} \`moot resume ${state.id}\` writes them again.`]
  }
}
