import { existsSync, mkdirSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import type { Context, Reply } from "../../commands/command.ts"
import { openEnvironment } from "../../engine/index.ts"
import { labFolder } from "./settings.ts"

/** The file starts with the models that are in force, since only the user may choose another provider. */
export async function initLab(_: unknown, context: Context): Promise<Reply> {
  const file = join(context.project.root, ".opencode", "design-lab.json")
  if (existsSync(file)) return { text: `${file} already exists, and was left as it is.\n` }
  const { settings, roster } = await openEnvironment(context, "lab")
  const models = settings.models.length ? settings.models : [roster.chat().models[0].id]
  mkdirSync(dirname(file), { recursive: true })
  const content = { models, default_variant: settings.default_variant, base_output_dir: labFolder(settings) }
  writeFileSync(file, `${JSON.stringify(content, null, 2)}\n`, { flag: "wx" })
  const next = settings.models.length
    ? "Where the project's moot.json sets `models`, that goes before this file."
    : "Add the models that you want to compare; `/moot setup` lists the connected ones."
  return { text: `Created ${file}. ${next}\n` }
}
