import * as v from "valibot"
import { mayHoldSecret } from "../workspace/mask/looks.ts"
import { type Match, matchesSafely } from "../workspace/sources/grep.ts"
import type { Workspace } from "../workspace/workspace.ts"
import { cutLine, formatListing } from "./output.ts"
import { PathArgument, PatternArgument, type PluginTool } from "./tool.ts"

const MOST_MATCHES = 100
const MATCH_CHARS = 300

const schema = v.object({
  pattern: PatternArgument,
  path: v.optional(PathArgument),
  include: v.optional(PatternArgument),
})

function* formatMatches(
  { files, mask }: Workspace,
  path: string,
  matches: readonly Match[],
  pattern: string,
): Generator<string> {
  // A secret's name may stand on another line. Reading the file is dear, so it is spared where no word could be one.
  const whole = matches.some(({ text }) => mayHoldSecret(text)) ? files.bytes(path) : null
  const file = whole && mask.applyToFile(whole.toString())
  for (const { line, text } of matches) {
    const masked = mask.apply(file?.spans.length ? file.line(line - 1) : text)
    // Whether a pattern matched within a credential would give it away, a letter at a time.
    if (masked === text || matchesSafely(pattern, masked))
      yield `${path}:${line}: ${cutLine(masked.trim(), MATCH_CHARS)}`
  }
}

export const grepTool: PluginTool<v.InferOutput<typeof schema>> = {
  name: "moot_grep",
  description: "Search file contents by regex, under path, in files matching the glob include.",
  schema,
  async run({ pattern, path, include }, workspace, signal) {
    workspace.refuseByRule("grep", pattern)
    const { files } = workspace
    const { matches, isCut } = await files.search(pattern, await workspace.openScope(path, include, signal))
    const lines = Map.groupBy(matches, (match) => match.path)
      .entries()
      .filter(([file]) => files.isShown(file))
      .flatMap(([file, found]) => formatMatches(workspace, file, found, pattern))
    return { text: formatListing(lines, MOST_MATCHES, isCut) }
  },
}
