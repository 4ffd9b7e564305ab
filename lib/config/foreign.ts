import { join } from "node:path"
import { isRecord, type JsoncFile, parseJsonc, readSettingsText, valueAt } from "./jsonc.ts"
import { discussionFields, type Switch } from "./schema.ts"

/* The settings files of the plugins that this one stands in for, mapped onto the one schema. */

type Convert = (value: unknown, file: unknown) => unknown

interface ForeignFile {
  feature: Switch
  names: string[]
  /** For a file that is not all ours: the block that is, and that it may also stand in the project's own folder. */
  block?: string
  /** Their key, then ours; with a conversion where the meaning differs, or null where another key's covers it. */
  keys: Record<string, string | [string, Convert] | null>
  /** What their defaults were, where ours differ. */
  implied?: object
}

const same = (...keys: string[]): Record<string, string> => Object.fromEntries(keys.map((key) => [key, key]))

const PRESET_KEYS = ["description", ...Object.keys(discussionFields)]

const knownPresetKeys: Convert = (presets) =>
  isRecord(presets)
    ? Object.fromEntries(
        Object.entries(presets).map(([name, preset]) => [
          name,
          isRecord(preset)
            ? Object.fromEntries(Object.entries(preset).filter(([key]) => PRESET_KEYS.includes(key)))
            : preset,
        ]),
      )
    : presets

const withVariants: Convert = (models, file) => {
  if (!Array.isArray(models)) return models
  const entries = models.map((model) => {
    const variant = valueAt(file, ["modelVariants", model])
    return variant && variant !== "default" ? { model, variant } : model
  })
  return entries.length ? entries : undefined
}

/** Lowest first. */
const FILES: ForeignFile[] = [
  {
    feature: "discuss",
    names: ["group-discuss.json", "group-discuss.jsonc"],
    keys: {
      "defaults.mode": "mode",
      "defaults.rounds": "rounds",
      "defaults.timeout": "limits.turn_timeout_ms",
      "defaults.concurrency": "limits.concurrency",
      "defaults.verbose": "verbose",
      "defaults.keep_sessions": "keep_sessions",
      presets: ["presets", knownPresetKeys],
      ...same("consensus.threshold", "termination.enable_stalemate_detection", "termination.stalemate_rounds"),
      ...same("context_budget.profile", "context_budget.input_tokens", "tui.use_tmux", "tui.tmux_pane_orientation"),
    },
  },
  {
    feature: "lab",
    names: ["design-lab.json", "design-lab.jsonc"],
    keys: { ...same("models", "default_variant"), base_output_dir: "lab.output_dir" },
    implied: { default_variant: "max" },
  },
  {
    feature: "ricks",
    names: ["opencode.json", "opencode.jsonc"],
    block: "ricks",
    keys: {
      models: "ricks.models",
      strategy: "ricks.strategy",
      maxRounds: "ricks.max_rounds",
      timeoutMs: "ricks.timeout_ms",
    },
  },
  {
    feature: "ricks",
    names: ["ricks.settings.json"],
    keys: {
      selectedModels: ["ricks.models", withVariants],
      modelVariants: null,
      maxRetries: ["ricks.max_rounds", (retries) => (typeof retries === "number" ? retries + 1 : retries)],
      strategy: "ricks.strategy",
      timeoutMs: "ricks.timeout_ms",
      saveAsDefault: "ricks.save_as_default",
      hideByDefault: "ricks.hide_rounds",
    },
  },
  {
    feature: "advisor",
    names: ["plugins/advisor-config.json"],
    keys: {
      advisorModel: "advisor.model",
      advisorSystem: "advisor.system",
      maxAdvisorCalls: "advisor.max_calls",
      debug: "advisor.debug",
    },
  },
]

export interface ForeignLayer extends JsoncFile {
  name: string
  /** Their keys that have no counterpart here. */
  ignored: string[]
}

function unmapped(value: unknown, keys: readonly string[], prefix = ""): string[] {
  return Object.entries(isRecord(value) ? value : {}).flatMap(([key, inner]) => {
    const path = prefix + key
    if (path === "presets" && keys.includes(path)) {
      return Object.entries(isRecord(inner) ? inner : {}).flatMap(([name, preset]) =>
        unmapped(preset, PRESET_KEYS).map((odd) => `presets.${name}.${odd}`),
      )
    }
    if (keys.includes(path) || key === "$schema") return []
    return keys.some((known) => known.startsWith(`${path}.`)) ? unmapped(inner, keys, `${path}.`) : [path]
  })
}

function mapped({ keys, block, implied }: ForeignFile, name: string, file: JsoncFile): ForeignLayer {
  const top = block ? [block] : []
  const theirs = valueAt(file.value, top)
  const value: Record<string, unknown> = { ...implied }
  const origins = new Map<string, string>()
  for (const [from, to] of Object.entries(keys)) {
    if (!to) continue
    const [ours, convert]: [string, Convert] = typeof to === "string" ? [to, (given) => given] : to
    const given = valueAt(theirs, from.split("."))
    const converted = given === undefined ? undefined : convert(given, theirs)
    if (converted === undefined) continue
    const [group = "", key] = ours.split(".")
    value[group] = key ? { ...(value[group] ?? {}), [key]: converted } : converted
    origins.set(ours, from)
  }
  const where: JsoncFile["where"] = (path) => {
    const depth = origins.has(path.slice(0, 2).join(".")) ? 2 : 1
    const from = origins.get(path.slice(0, depth).join(".")) ?? ""
    return `${file.where([...top, ...from.split("."), ...path.slice(depth)])} (${from})`
  }
  return { name, value, where, ignored: unmapped(theirs, Object.keys(keys)) }
}

/** One feature's files in a settings folder. `beside` is the project folder that holds that folder, if any. */
export function foreignLayers(feature: Switch, folder: string, beside?: string): ForeignLayer[] {
  // design-lab has code review among its workflows, so its file holds for both.
  const owner = feature === "review" ? "lab" : feature
  return FILES.filter((file) => file.feature === owner).flatMap((file) =>
    (file.block && beside ? [beside, folder] : [folder])
      .flatMap((place) => file.names.map((name) => join(place, name)))
      .flatMap((name) => {
        const source = readSettingsText(name)
        // OpenCode's own file is its own business unless it has our block.
        if (source === null || (file.block && !source.includes(`"${file.block}"`))) return []
        return [mapped(file, name, parseJsonc(name, source))]
      }),
  )
}
