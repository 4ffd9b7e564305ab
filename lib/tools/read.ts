import * as v from "valibot"
import { Refusal } from "../base/refusal.ts"
import type { Workspace } from "../workspace/workspace.ts"
import { cutLine, formatListing, MOST_PATHS, OUTPUT, takeLinesThatFit } from "./output.ts"
import { PathArgument, type PluginTool } from "./tool.ts"

const schema = v.object({ path: PathArgument, offset: v.optional(v.number()), limit: v.optional(v.number()) })

async function listFolder({ files, mask }: Workspace, folder: string, signal?: AbortSignal): Promise<string> {
  const listed = await files.list({ path: folder, globs: [], signal })
  const topEntry = (file: string): string => /^[^/]*\/?/.exec(file.slice(folder ? folder.length + 1 : 0))?.[0] ?? ""
  const entries = Map.groupBy(listed, topEntry)
    .entries()
    .filter(([, inside]) => inside.some((file) => files.isShown(file)))
    .map(([entry]) => entry)
  return mask.apply(formatListing(entries, MOST_PATHS))
}

export const readTool: PluginTool<v.InferOutput<typeof schema>> = {
  name: "moot_read",
  description: "Read a file with line numbers, or list a folder. offset is the first line, limit the number of lines.",
  schema,
  async run({ path, offset = 1, limit = 0 }, workspace, signal) {
    const { place, kind } = await workspace.open(path)
    if (kind === "folder") return { text: await listFolder(workspace, place, signal) }
    const all = workspace.readLines(place)
    if (!all) throw new Refusal(`Refused ${path}: it is not text.`)
    const from = Math.max(1, Math.floor(offset))
    if (from > all.length) throw new Refusal(`${path} has only ${all.length} lines.`)
    const wanted = all.slice(from - 1, from - 1 + Math.min(limit > 0 ? limit : OUTPUT.lines, OUTPUT.lines))
    const file = workspace.mask.applyToFile(all.join("\n"))
    const masked = takeLinesThatFit(wanted.map((line) => cutLine(line))).map((_, index) => file.line(from - 1 + index))
    const shown = takeLinesThatFit(masked.map((line, index) => `${from + index}: ${cutLine(line)}`))
    const next = from + shown.length
    const more = next <= all.length ? [`(${all.length} lines in all. Go on with offset ${next}.)`] : []
    return { text: [...shown, ...more].join("\n"), file: place }
  },
}
