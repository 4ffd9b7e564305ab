import { readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { projectAt } from "../../../base/project.ts"
import { parseJsonc, valueAt } from "../../../config/jsonc.ts"
import { globalFolder } from "../../../config/layers.ts"

/**
 * OpenCode 2 skips a settings file or a `model` that it cannot parse, and goes on with the model of a lower layer.
 * This refuses such a file, and gives such a `model` as it is written.
 */
export function findDroppedModel(directory: string): string | null {
  const { env } = process
  const { folders } = projectAt(directory)
  const named = (folder: string): string[] => ["opencode.json", "opencode.jsonc"].map((name) => join(folder, name))
  const own = [...folders, ...folders.map((folder) => join(folder, ".opencode"))]
  const files = [...named(globalFolder(env)), env.OPENCODE_CONFIG ?? "", ...own.flatMap(named)]
  const parsed = files
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile())
    .map((file) => {
      // OpenCode fills these in before it parses, so they may stand outside a string. Only their form matters here.
      const text = readFileSync(file, "utf8").replace(/^\uFEFF/, "")
      const filled = text.replace(/(?<=[:[,]\s{0,9})\{(?:env|file):[^}]+\}/g, "0")
      return parseJsonc(file, filled)
    })
  const written = parsed.map(({ value }) => valueAt(value, ["model"])).findLast((model) => model !== undefined)
  if (typeof written !== "string" || written === "" || written.includes("{file:")) return null
  const model = written.replace(/\{env:([^}]+)\}/g, (_, name: string) => env[name] ?? "")
  return /^[^/]+\/./.test(model) ? null : written
}
