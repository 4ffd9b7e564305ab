import { Refusal, unknownChoice } from "../../base/refusal.ts"
import type { ModelEntry } from "../../config/schema.ts"
import { entryOf } from "../../config/schema.ts"
import type { ModelInfo } from "../../engine/index.ts"
import { scanFences } from "../../replies/fences.ts"
import type { RicksSettings } from "../ricks/settings.ts"

/* The language of `setup`. A shortcut is one line, and the template is several of them. */

const onOff = (word: string): unknown =>
  /^(?:on|true|yes)$/i.test(word) ? true : /^(?:off|false|no)$/i.test(word) ? false : word

/** Values that do not convert are left for the settings schema to refuse. */
export const KNOBS: Record<string, [key: keyof RicksSettings, convert: (word: string) => unknown]> = {
  "max rounds": ["max_rounds", Number],
  order: ["order", (word) => word.toLowerCase()],
  strategy: ["strategy", (word) => word.toLowerCase()],
  timeout: ["timeout_ms", (word) => (/^(?:none|off|default)$/i.test(word) ? null : Number(word.replace(/ms$/, "")))],
  "hide by default": ["hide_rounds", onOff],
  "save as default": ["save_as_default", onOff],
}

const KNOB = new RegExp(`^(?:[-*] )?(${Object.keys(KNOBS).join("|")})(?::\\s*|\\s+)(\\S+)$`, "i")
export const ROLE_PATHS = { judge: ["judge"], advisor: ["advisor", "model"] }
export type Role = keyof typeof ROLE_PATHS
/** "judge openai/gpt-5", "advisor: none" or "judge: openai/gpt-5 | reasoning: high". */
const ROLE = /^(?:[-*] )?(judge|advisor)(?::\s*|\s+)(\S+)(?: +(?:\|? *reasoning:? *)?(\S+))?$/i
const CHECKBOX = /^[-*] ?\[([ xX]?)\] +(\S+)(?: +\|? *reasoning:? *(\S+))?$/

export interface Edits {
  /** Undefined where no line touched the selection. */
  models?: ModelEntry[]
  ricks: Record<string, unknown>
  /** Null hands the role back to the chat's model. */
  roles: Partial<Record<Role, ModelEntry | null>>
}

function withVariant(entry: ModelEntry, { id, variants }: ModelInfo, word: string): ModelEntry {
  const { variant: _, ...rest } = entryOf(entry)
  if (variants.includes(word)) return { ...rest, variant: word }
  if (word === "default") return rest.fallback ? rest : id
  if (word === "none" || word === "off") return { ...rest, variant: null }
  throw unknownChoice(`variant of ${id}`, word, [...variants, "default", "none"])
}

export function readShortcuts(
  text: string,
  selected: readonly ModelEntry[],
  holders: Record<Role, ModelEntry | null>,
  connected: readonly ModelInfo[],
): Edits {
  const edits: Edits = { ricks: {}, roles: {} }
  const ticked: ModelEntry[] = []
  const info = (id: string): ModelInfo => {
    const found = connected.find((model) => model.id === id)
    if (!found)
      throw unknownChoice(
        "model",
        id,
        connected.map((model) => model.id),
      )
    return found
  }

  const apply = (line: string): void => {
    const models = edits.models ?? selected
    const is =
      (id: string) =>
      (entry: ModelEntry): boolean =>
        entryOf(entry).model === id
    const [, knob, value = ""] = KNOB.exec(line) ?? []
    const [box, tick, boxed = "", reasoning = "default"] = CHECKBOX.exec(line) ?? []
    const [, role, holder = "", holderVariant = "default"] = ROLE.exec(line) ?? []
    const [word = "", id = "", variant, ...extra] = line.split(/\s+/)
    const verb = word.toLowerCase()
    const [key, convert] = KNOBS[knob?.toLowerCase() ?? ""] ?? []
    if (key && convert) edits.ricks[key] = convert(value)
    else if (role) {
      const name = role.toLowerCase() === "judge" ? "judge" : "advisor"
      const before = holders[name] && is(holder)(holders[name]) ? holders[name] : null
      if (/^(?:none|default|off)$/i.test(holder)) edits.roles[name] = null
      // A template names the present holder even where it is not connected.
      else if (!before || connected.some(({ id }) => id === holder))
        edits.roles[name] = withVariant(before ?? holder, info(holder), holderVariant)
    } else if (box) {
      if (tick?.trim()) ticked.push(withVariant(selected.find(is(boxed)) ?? boxed, info(boxed), reasoning))
      // A model that is not connected here has no box, so the template cannot have unticked it.
      edits.models = [...ticked, ...selected.filter((entry) => !connected.some((model) => is(model.id)(entry)))]
    } else if (/^select all$/i.test(line))
      edits.models = [...models, ...connected.map((model) => model.id).filter((each) => !models.some(is(each)))]
    else if (/^deselect all$/i.test(line)) edits.models = []
    else if (verb === "toggle" && id && !variant)
      edits.models = models.some(is(id)) ? models.filter((entry) => !is(id)(entry)) : [...models, info(id).id]
    else if (verb === "reasoning" && variant && !extra.length) {
      const at = models.findIndex(is(id))
      edits.models = models.toSpliced(at < 0 ? models.length : at, 1, withVariant(models[at] ?? id, info(id), variant))
    } else
      throw unknownChoice("shortcut", line, [
        "select all",
        "deselect all",
        "toggle <model>",
        "reasoning <model> <variant>",
        "judge <model>",
        "advisor <model>",
        ...Object.keys(KNOBS).map((name) => `${name} <value>`),
      ])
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
