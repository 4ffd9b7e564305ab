import * as v from "valibot"
import { formatListing, MOST_PATHS } from "./output.ts"
import { PathArgument, PatternArgument, type PluginTool } from "./tool.ts"

const schema = v.object({ pattern: PatternArgument, path: v.optional(PathArgument) })

export const globTool: PluginTool<v.InferOutput<typeof schema>> = {
  name: "moot_glob",
  description: "Find files by glob, such as src/**/*.ts.",
  schema,
  async run({ pattern, path }, workspace, signal) {
    workspace.refuseByRule("glob", pattern)
    const { files, mask } = workspace
    const listed = await files.list(await workspace.openScope(path, pattern, signal))
    const shown = listed.values().filter((file) => files.isShown(file))
    return { text: mask.apply(formatListing(shown, MOST_PATHS)) }
  },
}
