import { existsSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
import * as v from "valibot"
import type { Env } from "../base/process.ts"
import type { Project } from "../base/project.ts"
import { Refusal } from "../base/refusal.ts"
import { describeFault, faultOf } from "../base/schema.ts"
import { foreignLayers } from "./foreign.ts"
import { isRecord, type JsoncFile, parseJsonc, readSettingsText } from "./jsonc.ts"
import { composeSchema, listSwitches, type SettingsOwner } from "./parts.ts"
import type { ModelEntry, Settings } from "./schema.ts"

/** Where the plugin runs, which decides where its settings come from. */
export interface Place {
  project: Project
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
function settingsFiles(folder: string): string[] {
  return ["moot.json", "moot.jsonc"].map((name) => join(folder, name))
}

/** The highest settings file that `folders` have, or a new one in the first. */
export function fileToEdit(folders: readonly string[]): string {
  const candidates = folders.flatMap(settingsFiles)
  return candidates.findLast((file) => existsSync(file)) ?? candidates[0] ?? ""
}

export function projectSettingsFile({ folders }: Project): string {
  return fileToEdit(folders.map((folder) => join(folder, ".opencode")))
}

function fileLayers(folder: string): Layer[] {
  return settingsFiles(folder).flatMap((name) => {
    const source = readSettingsText(name)
    return source === null ? [] : [{ name, ...parseJsonc(name, source) }]
  })
}

/** The settings as they stand for one call. It reads each file at most once. */
export class SettingsReader {
  readonly #read = new Map<string, Layer[]>()

  constructor(
    private readonly place: Place,
    private readonly features: readonly SettingsOwner[],
  ) {}

  get schema(): v.GenericSchema<unknown, Settings> {
    return composeSchema(this.features)
  }

  get switches(): string[] {
    return listSwitches(this.features)
  }

  /** A reader that has read nothing yet, for after a change. */
  reopen(): SettingsReader {
    return new SettingsReader(this.place, this.features)
  }

  /** Each layer is checked alone, so that a fault names its own file and line. */
  #check(layers: Layer[]): Layer[] {
    for (const { value, where } of layers) {
      if (Array.isArray(value)) throw new Refusal(`${where([])}: expected an object, not a list`)
      const [issue] = v.safeParse(this.schema, value, { abortEarly: true }).issues ?? []
      const fault = issue && faultOf(issue)
      if (fault) throw new Refusal(`${where(fault.path)}: ${describeFault(fault)}`)
    }
    return layers
  }

  /** Groups merge key by key. A list, a model entry or one preset is replaced whole. */
  merge(layers: readonly Layer[]): Settings {
    const all: Record<string, unknown> = {}
    for (const { value } of layers) {
      for (const [key, higher] of Object.entries(isRecord(value) ? value : {})) {
        const lower = all[key]
        all[key] = key !== "judge" && isRecord(lower) && isRecord(higher) ? { ...lower, ...higher } : higher
      }
    }
    return v.parse(this.schema, all)
  }

  #once(key: string, read: () => Layer[]): Layer[] {
    const layers = this.#read.get(key) ?? this.#check(read())
    this.#read.set(key, layers)
    return layers
  }

  /** Lowest first. Other plugins' files and variables count only for their own `feature`. */
  layers(feature?: string): Layer[] {
    const { project, options, env } = this.place
    const { foreign = [], environment } =
      this.features.find((each) => feature && each.switch === feature && each.settings)?.settings ?? {}
    const inFolder = (folder: string, beside?: string): Layer[] => [
      ...this.#once(`${feature} ${folder}`, () => foreignLayers(foreign, folder, beside)),
      ...this.#once(folder, () => fileLayers(folder)),
    ]
    const given = { name: "plugin options", value: options ?? {}, where: () => "The plugin's options in opencode.json" }
    return [
      ...inFolder(globalFolder(env)),
      ...this.#once("options", () => [given]),
      ...project.folders.flatMap((folder) => inFolder(join(folder, ".opencode"), folder)),
      ...(environment ? this.#check([{ name: "environment", ...environment(env) }]) : []),
    ]
  }

  load(feature?: string): Settings {
    return this.merge(this.layers(feature))
  }

  /** Only the user's own files in the global folder, which no repository can bring along. */
  loadGlobal(): Settings {
    return this.merge(this.#check(fileLayers(globalFolder(this.place.env))))
  }

  /** Every model that a setting seats. */
  listModels(): ModelEntry[] {
    const settings = this.loadOrDefaults()
    return [...settings.models, ...this.features.flatMap((each) => each.settings?.listModels?.(settings) ?? [])]
  }

  /** Each feature's folder, as `settings` and as its own files name it. A fault in those stops only that feature. */
  listOutputFolders(settings: Settings): string[] {
    return this.features.flatMap(({ switch: name, settings: part }) =>
      part?.outputFolder ? [settings, this.loadOrDefaults(name)].map(part.outputFolder) : [],
    )
  }

  /** For what must go on despite bad settings, such as OpenCode's start. A run or `doctor` reports the fault. */
  loadOrDefaults(feature?: string): Settings {
    try {
      return this.load(feature)
    } catch {
      return feature ? this.loadOrDefaults() : this.merge([])
    }
  }
}
