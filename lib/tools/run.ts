import * as v from "valibot"
import { firstFew } from "../base/text.ts"
import { describeExit } from "../render/commands.ts"
import type { Workspace } from "../workspace/workspace.ts"
import type { PluginTool } from "./tool.ts"

const OUTPUT_TOKENS = 4000
const NAMES_SHOWN = 15

/** One argument of a process holds 128 KiB, and quoting may lengthen the command. */
const schema = v.object({ command: v.pipe(v.string(), v.nonEmpty(), v.maxBytes(30_000)) })

/** The workspaces whose seat has been told what its copy lacks. */
const told = new WeakSet<Workspace>()

export const runTool: PluginTool<v.InferOutput<typeof schema>> = {
  name: "moot_run",
  description:
    "Run a bash command at the top of your own disposable copy of the project, with its installed dependencies. No network, " +
    "no git history. Files that you write last for your next commands. Processes do not last.",
  schema,
  prepare: ({ shell }) => shell.prepare(),
  async run({ command }, workspace, signal) {
    const { shell, mask } = workspace
    const ran = await shell.run(command, OUTPUT_TOKENS, signal)
    const leftOut = ran.exit === 0 || told.has(workspace) ? [] : await shell.listLeftOut()
    if (leftOut.length) told.add(workspace)
    const hint = leftOut.length
      ? mask.apply(`(Git ignores these, so your copy lacks them: ${firstFew(leftOut, NAMES_SHOWN)})`)
      : ""
    return { text: [ran.output, `[${describeExit(ran.exit)}]`, hint].filter(Boolean).join("\n"), ran }
  },
}
