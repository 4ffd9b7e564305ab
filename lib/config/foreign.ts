import { join } from "node:path"
import { isRecord, type JsoncFile, parseJsonc, readSettingsText, valueAt } from "./jsonc.ts"

/* The settings files of the plugins that this one stands in for, mapped onto the one schema. */

export type Convert = (value: unknown, file: unknown) => unknown

export interface ForeignFile {
  names: string[]
  /** For a file that is not all ours: the block that is, and that it may also stand in the project's own folder. */
  block?: string
  /** Their key, then ours; with a conversion where the meaning differs, or null where another key's covers it. */
  keys: Record<string, string | [string, Convert] | null>
  /** What their defaults were, where ours differ. */
  implied?: object
  /** The keys that this plugin knows in each named entry of a record, such as a preset. Any other is left out. */
  records?: Record<string, readonly string[]>
}

export const sameKeys = (...keys: string[]): Record<string, string> => Object.fromEntries(keys.map((key) => [key, key]))

export interface ForeignLayer extends JsoncFile {
  name: string
  /** Their keys that have no counterpart here. */
  ignored: string[]
}

function findUnmapped(
  value: unknown,
  keys: readonly string[],
  records: ForeignFile["records"] = {},
  prefix = "",
): string[] {
  return Object.entries(isRecord(value) ? value : {}).flatMap(([key, inner]) => {
    const path = prefix + key
    const known = Object.hasOwn(records, path) ? records[path] : undefined
    if (known && isRecord(inner))
      return Object.entries(inner).flatMap(([name, entry]) =>
        findUnmapped(entry, known).map((odd) => `${path}.${name}.${odd}`),
      )
    if (keys.includes(path) || key === "$schema") return []
    return keys.some((each) => each.startsWith(`${path}.`)) ? findUnmapped(inner, keys, records, `${path}.`) : [path]
  })
}

function mapToOwnKeys({ keys, block, implied, records }: ForeignFile, name: string, file: JsoncFile): ForeignLayer {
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
  return { name, value, where, ignored: findUnmapped(theirs, Object.keys(keys), records) }
}

/** One feature's files in a settings folder. `beside` is the project folder that holds that folder, if any. */
export function foreignLayers(files: readonly ForeignFile[], folder: string, beside?: string): ForeignLayer[] {
  return files.flatMap((file) =>
    (file.block && beside ? [beside, folder] : [folder])
      .flatMap((place) => file.names.map((name) => join(place, name)))
      .flatMap((name) => {
        const source = readSettingsText(name)
        // OpenCode's own file is its own business unless it has our block.
        if (source === null || (file.block && !source.includes(`"${file.block}"`))) return []
        return [mapToOwnKeys(file, name, parseJsonc(name, source))]
      }),
  )
}
