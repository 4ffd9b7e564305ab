import { homedir } from "node:os"
import { join } from "node:path"
import * as v from "valibot"
import { describeFault, faultOf } from "../rules/check.ts"
import { Refusal } from "../rules/refusal.ts"
import { advisorEnvironment, type Env } from "./environment.ts"
import { foreignLayers } from "./foreign.ts"
import { isRecord, type JsoncFile, readJsonc } from "./jsonc.ts"
import { type Feature, Settings } from "./schema.ts"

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
  /** Keys of another plugin's file that have no counterpart here. */
  ignored?: string[]
}

export function globalFolder(env: Env): string {
  return join(env.XDG_CONFIG_HOME || join(env.HOME || homedir(), ".config"), "opencode")
}

/** This plugin's own files in a settings folder, lowest first. */
export function settingsFiles(folder: string): string[] {
  return ["moot.json", "moot.jsonc"].map((name) => join(folder, name))
}

function fileLayers(folder: string): Layer[] {
  return settingsFiles(folder).flatMap((name) => {
    const file = readJsonc(name)
    return file ? [{ name, ...file }] : []
  })
}

/**
 * Lowest first. Other plugins' files and variables count only for their own `feature`.
 * Each layer is checked alone, so that a fault names its own file and line.
 */
export function layersOf({ folders, options, env }: Sources, feature?: Feature): Layer[] {
  const inFolder = (folder: string, beside?: string): Layer[] => [
    ...(feature ? foreignLayers(feature, folder, beside) : []),
    ...fileLayers(folder),
  ]
  const layers: Layer[] = [
    ...inFolder(globalFolder(env)),
    { name: "plugin options", value: options ?? {}, where: () => "The plugin's options in opencode.json" },
    ...folders.flatMap((folder) => inFolder(join(folder, ".opencode"), folder)),
    ...(feature === "advisor" ? [{ name: "environment", ...advisorEnvironment(env) }] : []),
  ]
  for (const { value, where } of layers) {
    if (Array.isArray(value)) throw new Refusal(`${where([])}: expected an object, not a list`)
    const [issue] = v.safeParse(Settings, value, { abortEarly: true }).issues ?? []
    const fault = issue && faultOf(issue)
    if (fault) throw new Refusal(`${where(fault.path)}: ${describeFault(fault)}`)
  }
  return layers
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

export function loadSettings(sources: Sources, feature?: Feature): Settings {
  return merged(layersOf(sources, feature))
}

/** For what must go on despite bad settings, such as OpenCode's start. A run or `doctor` reports the fault. */
export function settingsOrDefaults(sources: Sources, feature?: Feature): Settings {
  try {
    return loadSettings(sources, feature)
  } catch {
    return feature ? settingsOrDefaults(sources) : merged([])
  }
}
