import { existsSync, readFileSync, statSync } from "node:fs"
import { homedir } from "node:os"
import { dirname, join } from "node:path"
import * as v from "valibot"
import type { Env } from "../../base/process.ts"
import type { Project } from "../../base/project.ts"
import { Refusal } from "../../base/refusal.ts"
import { hashOf } from "../../base/text.ts"
import { globalFolder } from "../../config/layers.ts"
import type { Catalog, Host } from "../../engine/index.ts"
import { logPath } from "../../log/database.ts"
import { replaceFiles } from "../../workspace/write.ts"
import { HostSetup } from "../opencode/host-setup.ts"

/*
 * What OpenCode last told this shell of its models and rules, so that work which needs no model need not start it.
 * It holds for as long as OpenCode's own settings are untouched, and deleting it costs only that start.
 */

const CONFIG_FILES = ["opencode.json", "opencode.jsonc", "config.json"]
const AGENT_FILES = new Bun.Glob("{agent,agents,mode,modes}/**")
/** OpenCode sets others for each process that it starts. */
const SETTINGS_VARIABLE = /^(?:OPENCODE_(?:CONFIG|PERMISSION|MODELS|DISABLE)|MOOT_OPENCODE$)/
const KEY_VARIABLE = /_API_KEY$/

const Remembered = v.pipe(v.string(), v.parseJson(), v.object({ fingerprint: v.string(), setup: HostSetup }))

const NOTHING_KNOWN: HostSetup["catalog"] = {
  version: "",
  chatModel: null,
  models: [],
  readRules: [],
  searchRules: { grep: [], glob: [] },
  instructions: [],
}

const cacheFile = ({ root }: Project): string => join(dirname(logPath(root)), "opencode.cache.json")

function fingerprintSettings({ folders }: Project, env: Env): string {
  const home = env.HOME || homedir()
  const own = [
    globalFolder(env),
    env.OPENCODE_CONFIG_DIR ?? [],
    [home, ...folders].map((folder) => join(folder, ".opencode")),
  ].flat()
  const agents = own
    .filter((folder) => statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    .flatMap((folder) => [...AGENT_FILES.scanSync({ cwd: folder, absolute: true })].sort())
  const files = [
    ...[...own, ...folders].flatMap((folder) => CONFIG_FILES.map((name) => join(folder, name))),
    ...agents,
    env.OPENCODE_CONFIG ?? "",
    join(env.XDG_DATA_HOME || join(home, ".local/share"), "opencode/auth.json"),
    join(env.XDG_STATE_HOME || join(home, ".local/state"), "opencode/model.json"),
  ]
  const texts = files.flatMap((file) =>
    statSync(file, { throwIfNoEntry: false })?.isFile() ? [[file, readFileSync(file, "utf8")]] : [],
  )
  const variables = Object.entries(env).flatMap(([name, value]) =>
    SETTINGS_VARIABLE.test(name) ? `${name}=${value}` : KEY_VARIABLE.test(name) && value ? name : [],
  )
  return hashOf([texts, variables.sort()])
}

export function rememberSetup(project: Project, env: Env, setup: HostSetup): void {
  const file = cacheFile(project)
  // A project without a log has no review to reuse, and gets no folder for this.
  if (!existsSync(logPath(project.root))) return
  try {
    replaceFiles([[file, JSON.stringify({ fingerprint: fingerprintSettings(project, env), setup })]])
  } catch {
    // Without it the next command is only slower.
  }
}

export function recallSetup(project: Project, env: Env): HostSetup | null {
  try {
    const { fingerprint, setup } = v.parse(Remembered, readFileSync(cacheFile(project), "utf8"))
    return fingerprint === fingerprintSettings(project, env) ? setup : null
  } catch {
    return null
  }
}

/** It knows the catalog, and can ask nothing. */
export function rememberedHost(setup: HostSetup | null): Host {
  const catalog: Catalog = { ...(setup?.catalog ?? NOTHING_KNOWN), agents: [], webRules: [], secrets: [] }
  return {
    name: "shell",
    chat: null,
    catalog: async () => catalog,
    history: async () => [],
    ask: () => Promise.reject(new Refusal("This run needs a model after all.")),
    remove: async () => {},
  }
}
