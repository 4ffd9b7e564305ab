import * as v from "valibot"
import { mayHoldSecret } from "../workspace/mask/looks.ts"
import { type Match, matchesSafely } from "../workspace/sources/grep.ts"
import type { Workspace } from "../workspace/workspace.ts"
import { cutLine, formatListing } from "./output.ts"
import { PathArgument, PatternArgument, type PluginTool } from "./tool.ts"

const MOST_MATCHES = 100
const MATCH_CHARS = 300
const MOST_CONTEXT = 20

const schema = v.object({
  pattern: PatternArgument,
  path: v.optional(PathArgument),
  include: v.optional(PatternArgument),
  context: v.optional(v.number()),
})

function* formatMatches(
  { files, mask }: Workspace,
  path: string,
  matches: readonly Match[],
  { pattern, radius }: { pattern: string; radius: number },
): Generator<string> {
  // A secret's name may stand on another line. Reading the file is dear, so it is spared where no word could be one.
  const whole =
    radius > 0 || matches.some(({ text }) => mayHoldSecret(text)) ? files.bytes(path)?.toString() : undefined
  const file = whole === undefined ? undefined : mask.applyToFile(whole)
  const length = whole?.replace(/\n$/, "").split("\n").length ?? 0
  let shownTo = 0
  for (const { line, text } of matches) {
    const masked = mask.apply(file?.spans.length ? file.line(line - 1) : text)
    // Whether a pattern matched within a credential would give it away, a letter at a time.
    if (masked !== text && !matchesSafely(pattern, masked)) continue
    if (!file || radius === 0) yield `${path}:${line}: ${cutLine(masked.trim(), MATCH_CHARS)}`
    else
      for (let at = Math.max(shownTo + 1, line - radius); at <= Math.min(length, line + radius); shownTo = at++)
        yield `${path}:${at}: ${cutLine(file.line(at - 1).trimEnd(), MATCH_CHARS)}`
  }
}

export const grepTool: PluginTool<v.InferOutput<typeof schema>> = {
  name: "moot_grep",
  description:
    "Search file contents by regex, under path, in files matching the glob include, with context lines around each match.",
  schema,
  async run({ pattern, path, include, context = 0 }, workspace, signal) {
    workspace.refuseByRule("grep", pattern)
    const { files } = workspace
    const radius = Math.max(0, Math.min(MOST_CONTEXT, Math.floor(context)))
    const { matches, isCut } = await files.search(pattern, await workspace.openScope(path, include, signal))
    const lines = Map.groupBy(matches, (match) => match.path)
      .entries()
      .filter(([file]) => files.isShown(file))
      .flatMap(([file, found]) => formatMatches(workspace, file, found, { pattern, radius }))
    return { text: formatListing(lines, radius ? 3 * MOST_MATCHES : MOST_MATCHES, isCut) }
  },
}
