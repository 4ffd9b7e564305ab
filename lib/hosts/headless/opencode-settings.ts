import * as v from "valibot"

const Entries = v.optional(v.array(v.unknown()), [])
/** The settings' list of plugins, from OpenCode 2 or from OpenCode 1. */
const Plugins = v.union([
  v.pipe(
    v.array(v.object({ info: v.optional(v.object({ plugins: Entries }), {}) })),
    v.transform((documents) => documents.flatMap(({ info }) => info.plugins)),
  ),
  v.pipe(
    v.object({ plugin: v.array(v.unknown()) }),
    v.transform(({ plugin }) =>
      plugin.map((entry) => (Array.isArray(entry) ? { package: entry[0], options: entry[1] } : entry)),
    ),
  ),
])
const OwnEntry = v.object({
  package: v.pipe(v.string(), v.regex(/opencode-moot(?:@|\/?$)/)),
  options: v.looseObject({}),
})

/** OpenCode 1's answer for a file that it cannot read. Its own message quotes the whole file, keys included. */
const BadFile = v.object({
  name: v.pipe(v.string(), v.startsWith("Config")),
  data: v.object({
    path: v.string(),
    issues: v.optional(v.array(v.object({ path: v.array(v.unknown()) })), []),
  }),
})

interface OpenCodeSettings {
  /** Those of the user's entry for this plugin. They hold even if OpenCode cannot load that entry. */
  options?: unknown
  /** Why OpenCode will load no plugin. */
  fault?: string
}

function parseAnswer(answer: unknown): OpenCodeSettings {
  const bad = v.safeParse(BadFile, answer)
  if (bad.success) {
    const { path, issues } = bad.output.data
    const keys = issues.map((issue) => issue.path.join(".")).join(", ")
    return { fault: `OpenCode cannot read ${path}. ${keys ? `Mend its ${keys}.` : "Run `opencode` to see why."}` }
  }
  const entries: unknown[] = v.parse(Plugins, answer)
  return { options: entries.findLast((entry) => v.is(OwnEntry, entry))?.options }
}

/** Asking also wakes the plugin: either version loads it at the first request for a project, and ignores the other's paths. */
export function readOpenCodeSettings(url: string, password: string, directory?: string): Promise<OpenCodeSettings> {
  const headers = {
    authorization: `Basic ${btoa(`opencode:${password}`)}`,
    ...(directory && { "x-opencode-directory": encodeURIComponent(directory) }),
  }
  const get = async (path: string): Promise<unknown> => (await fetch(url + path, { headers, proxy: "" })).json()
  get("/api/plugin").catch(() => {})
  return Promise.any(["/config", "/api/config"].map((path) => get(path).then(parseAnswer))).catch(() => ({}))
}
