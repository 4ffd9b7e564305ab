import { homedir } from "node:os"
import { join } from "node:path"
import * as v from "valibot"
import { describeFault, faultOf } from "../rules/check.ts"
import { Refusal } from "../rules/refusal.ts"
import { type JsoncFile, readJsonc } from "./jsonc.ts"
import { Settings } from "./schema.ts"

export type Env = Record<string, string | undefined>

/** Where settings come from. */
export interface Sources {
  /** From the project's root down to the folder that OpenCode runs in. */
  folders: readonly string[]
  /** The plugin's options in `opencode.json`. */
  options: unknown
  env: Env
}

export interface Layer extends JsoncFile {
  name: string
}

export function globalFolder(env: Env): string {
  return join(env.XDG_CONFIG_HOME || join(env.HOME || homedir(), ".config"), "opencode")
}

function fileLayers(folder: string): Layer[] {
  const name = join(folder, "moot.json")
  const file = readJsonc(name)
  return file ? [{ name, ...file }] : []
}

/** Lowest first. Each is checked alone, so that a fault names its own file and line. */
export function layersOf({ folders, options, env }: Sources): Layer[] {
  const layers: Layer[] = [
    ...fileLayers(globalFolder(env)),
    { name: "plugin options", value: options ?? {}, where: () => "The plugin's options in opencode.json" },
    ...folders.flatMap((folder) => fileLayers(join(folder, ".opencode"))),
  ]
  for (const { value, where } of layers) {
    if (Array.isArray(value)) throw new Refusal(`${where([])}: expected an object, not a list`)
    const [issue] = v.safeParse(Settings, value, { abortEarly: true }).issues ?? []
    const fault = issue && faultOf(issue)
    if (fault) throw new Refusal(`${where(fault.path)}: ${describeFault(fault)}`)
  }
  return layers
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value)
}

/** Groups merge key by key. A list, a model entry or one preset is replaced whole. */
export function merged(layers: readonly Layer[]): Settings {
  const all: Record<string, unknown> = {}
  for (const { value } of layers) {
    for (const [key, higher] of Object.entries(isRecord(value) ? value : {})) {
      const lower = all[key]
      all[key] = key !== "judge" && isRecord(lower) && isRecord(higher) ? { ...lower, ...higher } : higher
    }
  }
  return v.parse(Settings, all)
}

export function loadSettings(sources: Sources): Settings {
  return merged(layersOf(sources))
}
