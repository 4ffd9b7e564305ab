import { existsSync, readFileSync, statSync } from "node:fs"
import { homedir } from "node:os"
import { dirname, join } from "node:path"
import * as v from "valibot"
import { Refusal } from "../../base/refusal.ts"
import { hashOf } from "../../base/text.ts"
import type { WithoutHost } from "../../commands/command.ts"
import { globalFolder, type Place, SettingsReader } from "../../config/layers.ts"
import type { Host } from "../../engine/index.ts"
import { registry } from "../../features/index.ts"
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

const cacheFile = ({ project }: Place): string => join(dirname(logPath(project.root)), "opencode.cache.json")

function fingerprintSettings({ project: { folders }, env }: Place): string {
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

export function rememberSetup(place: Place, setup: HostSetup): void {
  // A project without a log has no review to reuse, and gets no folder for this.
  if (!existsSync(logPath(place.project.root))) return
  try {
    replaceFiles([[cacheFile(place), JSON.stringify({ fingerprint: fingerprintSettings(place), setup })]])
  } catch {
    // Without it the next command is only slower.
  }
}

function recallSetup(place: Place): HostSetup | null {
  try {
    const { fingerprint, setup } = v.parse(Remembered, readFileSync(cacheFile(place), "utf8"))
    return fingerprint === fingerprintSettings(place) ? setup : null
  } catch {
    return null
  }
}

/** A host that knows the remembered catalog, and can ask nothing. */
export function recallHost(place: Place): WithoutHost {
  const setup = recallSetup(place)
  const { options, catalog = NOTHING_KNOWN } = setup ?? {}
  const host: Host = {
    name: "shell",
    chat: null,
    catalog: async () => ({ ...catalog, agents: [], webRules: [], secrets: [] }),
    history: async () => [],
    ask: () => Promise.reject(new Refusal("This run needs a model after all.")),
    remove: async () => {},
  }
  const settings = new SettingsReader({ ...place, options }, registry.features)
  return { stand: { options, settings, host: () => host }, isRemembered: setup !== null }
}
