import { Refusal, unknownChoice } from "../../base/refusal.ts"
import { entryOf, type ModelEntry } from "../../config/schema.ts"
import type { ModelInfo } from "../../engine/index.ts"
import { scanFences } from "../../replies/fences.ts"
import type { RicksSettings } from "../ricks/settings.ts"

/* The language of `setup`. A shortcut is one line, and the template is several of them. */

const readOnOff = (word: string): unknown =>
  /^(?:on|true|yes)$/i.test(word) ? true : /^(?:off|false|no)$/i.test(word) ? false : word

/** Values that do not convert are left for the settings schema to refuse. */
export const KNOBS: Record<string, [key: keyof RicksSettings, convert: (word: string) => unknown]> = {
  "max rounds": ["max_rounds", Number],
  order: ["order", (word) => word.toLowerCase()],
  strategy: ["strategy", (word) => word.toLowerCase()],
  timeout: ["timeout_ms", (word) => (/^(?:none|off|default)$/i.test(word) ? null : Number(word.replace(/ms$/, "")))],
  "hide by default": ["hide_rounds", readOnOff],
  "save as default": ["save_as_default", readOnOff],
}

const KNOB = new RegExp(`^(?:[-*] )?(${Object.keys(KNOBS).join("|")})(?::\\s*|\\s+)(\\S+)$`, "i")
/** "judge openai/gpt-5", "advisor: none" or "judge: openai/gpt-5 | reasoning: high". */
const ROLE = /^(?:[-*] )?(judge|advisor)(?::\s*|\s+)(\S+)(?: +(?:\|? *reasoning:? *)?(\S+))?$/i
const CHECKBOX = /^[-*] ?\[([ xX]?)\] +(\S+)(?: +\|? *reasoning:? *(\S+))?$/

/** All that `setup` can change. */
export interface Choices {
  models: ModelEntry[]
  /** Null leaves a role to the chat's model. */
  roles: Record<"judge" | "advisor", ModelEntry | null>
  ricks: RicksSettings
}

export interface Edits {
  /** Undefined where no line touched the selection. */
  models?: ModelEntry[]
  roles: Choices["roles"]
  ricks: Record<string, unknown>
}

const SHORTCUTS = [
  "<model> <model>…",
  "select all",
  "deselect all",
  "toggle <model>…",
  "reasoning <model> <variant>",
  "judge <model>",
  "advisor <model>",
  ...Object.keys(KNOBS).map((name) => `${name} <value>`),
]

const readId = (entry: ModelEntry): string => entryOf(entry).model
const splitModels = (text: string): string[] => [...new Set(text.match(/[^\s,]+/g))]

export function readShortcuts(text: string, current: Choices, connected: readonly ModelInfo[]): Edits {
  const edits: Edits = { roles: { ...current.roles }, ricks: {} }
  const ids = connected.map(({ id }) => id)
  const ticked: ModelEntry[] = []

  /** The entry that `entries` have for a connected model, or else a new one, with the variant that `word` names. */
  const withVariant = (entries: readonly ModelEntry[], id: string, word = "default"): ModelEntry => {
    const { variants } = connected.find((model) => model.id === id) ?? {}
    if (!variants) throw unknownChoice("model", id, ids)
    const { variant: _, ...rest } = entryOf(entries.find((entry) => readId(entry) === id) ?? id)
    if (variants.includes(word)) return { ...rest, variant: word }
    if (word === "default") return rest.fallback ? rest : id
    if (word === "none" || word === "off") return { ...rest, variant: null }
    throw unknownChoice(`variant of ${id}`, word, [...variants, "default", "none"])
  }

  const refuseUnknown = (named: readonly string[], selected: readonly string[]): void => {
    const unknown = named.find((id) => !selected.includes(id) && !ids.includes(id))
    if (unknown) throw unknownChoice("model", unknown, ids)
  }

  const apply = (line: string): void => {
    const models = edits.models ?? current.models
    const selected = models.map(readId)
    const [, knob, value = ""] = KNOB.exec(line) ?? []
    const [box, tick, boxed = "", reasoning] = CHECKBOX.exec(line) ?? []
    const [, role, holder = "", holderVariant] = ROLE.exec(line) ?? []
    const [word = "", id = "", variant, ...extra] = line.split(/\s+/)
    const verb = word.toLowerCase()
    const [key, convert] = KNOBS[knob?.toLowerCase() ?? ""] ?? []
    if (key && convert) edits.ricks[key] = convert(value)
    else if (role) {
      const name = role.toLowerCase() === "judge" ? "judge" : "advisor"
      const before = [current.roles[name] ?? []].flat()
      if (/^(?:none|default|off)$/i.test(holder)) edits.roles[name] = null
      // A template names the present holder even where it is not connected.
      else if (ids.includes(holder) || !before.map(readId).includes(holder))
        edits.roles[name] = withVariant(before, holder, holderVariant)
    } else if (box) {
      if (tick?.trim()) ticked.push(withVariant(current.models, boxed, reasoning))
      // A model that is not connected here has no box, so the template cannot have unticked it.
      edits.models = [...ticked, ...current.models.filter((entry) => !ids.includes(readId(entry)))]
    } else if (/^select all$/i.test(line)) edits.models = [...models, ...ids.filter((each) => !selected.includes(each))]
    else if (/^deselect all$/i.test(line)) edits.models = []
    else if (word.includes("/")) {
      const named = splitModels(line)
      refuseUnknown(named, selected)
      edits.models = named.map((each) => models.find((entry) => readId(entry) === each) ?? each)
    } else if (verb === "toggle" && id) {
      const named = splitModels(line.slice(word.length))
      refuseUnknown(named, selected)
      const added = named.filter((each) => !selected.includes(each))
      edits.models = [...models.filter((entry) => !named.includes(readId(entry))), ...added]
    } else if (verb === "reasoning" && variant && !extra.length) {
      const at = selected.includes(id) ? selected.indexOf(id) : models.length
      edits.models = models.toSpliced(at, 1, withVariant(models, id, variant))
    } else throw unknownChoice("shortcut", line, SHORTCUTS)
  }

  const lines = scanFences(text).map(({ text: line, role }) => (role === "open" || role === "close" ? "" : line.trim()))
  for (const [index, line] of lines.entries()) {
    try {
      if (line && !/^(?:#|<!--)/.test(line)) apply(line)
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      throw new Refusal(`Nothing was changed. ${lines.length > 1 ? `Line ${index + 1}: ` : ""}${error.message}`)
    }
  }
  return edits
}
