import * as v from "valibot"

/* What seats are told of their three tools. All of it goes into every request of a reading turn, so it is terse. */

const Path = v.pipe(v.string(), v.maxLength(4096))
const Pattern = v.pipe(v.string(), v.nonEmpty(), v.maxLength(1000))

export const READ_TOOLS = {
  moot_read: {
    description:
      "Read a file with line numbers, or list a folder. offset is the first line, limit the number of lines.",
    schema: v.object({ path: Path, offset: v.optional(v.number()), limit: v.optional(v.number()) }),
  },
  moot_grep: {
    description: "Search file contents by regex, under path, in files matching the glob include.",
    schema: v.object({ pattern: Pattern, path: v.optional(Path), include: v.optional(Pattern) }),
  },
  moot_glob: {
    description: "Find files by glob, such as src/**/*.ts.",
    schema: v.object({ pattern: Pattern, path: v.optional(Path) }),
  },
} as const

export type ReadToolName = keyof typeof READ_TOOLS

export const READ_TOOL_NAMES = Object.keys(READ_TOOLS) as ReadToolName[]

export function isReadTool(name: string): name is ReadToolName {
  return Object.hasOwn(READ_TOOLS, name)
}
