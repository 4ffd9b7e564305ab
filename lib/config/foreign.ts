import { join } from "node:path"
import { isRecord, type JsoncFile, parseJsonc, readSettingsText, valueAt } from "./jsonc.ts"

/* The settings files of the plugins that this one stands in for, mapped onto the one schema. */

/** Turns another plugin's value into ours. It calls `ignore` with each key inside that value that it leaves out. */
export type Convert = (value: unknown, file: unknown, ignore: (path: string) => void) => unknown

export interface ForeignFile {
  names: string[]
  /** For a file that is not all ours: the block that is, and that it may also stand in the project's own folder. */
  block?: string
  /** Their key, then ours; with a conversion where the meaning differs, or null where another key's covers it. */
  keys: Record<string, string | [string, Convert] | null>
  /** What their defaults were, where ours differ. */
  implied?: object
}

export const sameKeys = (...keys: string[]): Record<string, string> => Object.fromEntries(keys.map((key) => [key, key]))

interface ForeignLayer extends JsoncFile {
  name: string
  /** Their keys that have no counterpart here. */
  ignored: string[]
}

function mapToOwnKeys({ keys, block, implied }: ForeignFile, name: string, file: JsoncFile): ForeignLayer {
  const top = block ? [block] : []
  const theirs = valueAt(file.value, top)
  const value: Record<string, unknown> = { ...implied }
  const origins = new Map<string, string>()
  const ignored: string[] = []
  const ignore = (path: string): void => {
    if (!/(?:^|\.)\$schema$/.test(path)) ignored.push(path)
  }
  const mapKey = (from: string, given: unknown): void => {
    const to = Object.hasOwn(keys, from) ? keys[from] : undefined
    if (to === null) return
    if (to === undefined) {
      if (!Object.keys(keys).some((known) => known.startsWith(`${from}.`))) ignore(from)
      else if (isRecord(given)) for (const [key, inner] of Object.entries(given)) mapKey(`${from}.${key}`, inner)
      return
    }
    const [ours, converted] = typeof to === "string" ? [to, given] : [to[0], to[1](given, theirs, ignore)]
    if (converted === undefined) return
    const [group = "", key] = ours.split(".")
    value[group] = key ? { ...(value[group] ?? {}), [key]: converted } : converted
    origins.set(ours, from)
  }
  if (isRecord(theirs)) for (const [key, given] of Object.entries(theirs)) mapKey(key, given)

  const where: JsoncFile["where"] = (path) => {
    const depth = origins.has(path.slice(0, 2).join(".")) ? 2 : 1
    const from = origins.get(path.slice(0, depth).join(".")) ?? ""
    return `${file.where([...top, ...from.split("."), ...path.slice(depth)])} (${from})`
  }
  return { name, value, where, ignored }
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
