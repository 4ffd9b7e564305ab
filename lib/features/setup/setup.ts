import { check } from "../../base/schema.ts"
import type { Context, Reply } from "../../commands/command.ts"
import type { Change } from "../../config/edit.ts"
import { edited } from "../../config/edit.ts"
import { fileToEdit, globalFolder, projectSettingsFile, type SettingsReader } from "../../config/layers.ts"
import type { ModelEntry } from "../../config/schema.ts"
import { entryOf, type Settings } from "../../config/schema.ts"
import type { ModelInfo } from "../../engine/index.ts"
import { bullets, code, line, section, table } from "../../render/blocks.ts"
import { toChat } from "../../render/markdown.ts"
import { replaceFiles } from "../../workspace/write.ts"
import { ADVISOR_SETTINGS } from "../advisor/settings.ts"
import type { RicksSettings } from "../ricks/settings.ts"
import { RICKS_SETTINGS } from "../ricks/settings.ts"
import type { SetupCall } from "./index.ts"
import type { Role } from "./shortcuts.ts"
import { KNOBS, ROLE_PATHS, readShortcuts } from "./shortcuts.ts"

type Scope = SetupCall["scope"]

const readRicks = (settings: Settings): RicksSettings => RICKS_SETTINGS.read(settings).ricks

function selection(settings: Settings, scope: Scope): ModelEntry[] {
  return (scope === "ricks" && readRicks(settings).models) || settings.models
}

function holdersIn(reader: SettingsReader): Record<Role, ModelEntry | null> {
  return { judge: reader.load().judge, advisor: ADVISOR_SETTINGS.read(reader.loadOrDefaults("advisor")).advisor.model }
}

function entryText(entry: ModelEntry): string {
  const { model, variant } = entryOf(entry)
  return variant === undefined ? model : `${model} | reasoning: ${variant ?? "off"}`
}

/** Applies shortcuts, all or none, and returns the files that it wrote. */
function changeSetup(place: Context, connected: readonly ModelInfo[], scope: Scope, text: string): string[] {
  const settings = place.settings.load("ricks")
  const holders = holdersIn(place.settings)
  const { models, ricks, roles } = readShortcuts(text, selection(settings, scope), holders, connected)
  const roleChanges = (["judge", "advisor"] as const).flatMap((role): Change[] =>
    roles[role] === undefined || Bun.deepEquals(roles[role], holders[role]) ? [] : [[ROLE_PATHS[role], roles[role]]],
  )
  const modelsPath = scope === "ricks" ? ["ricks", "models"] : ["models"]
  const changesOf = (list: ModelEntry[] | undefined, knobs: object): Change[] => [
    ...(list ? [[modelsPath, list] satisfies Change] : []),
    ...Object.entries(knobs).map(([key, value]): Change => [["ricks", key], value]),
  ]
  const after = check(
    place.settings.schema,
    { models: models ?? selection(settings, scope), ricks: { ...readRicks(settings), ...ricks } },
    "Nothing was changed",
  )
  const files: [string, Change[]][] = [
    [projectSettingsFile(place.project), [...changesOf(models, ricks), ...roleChanges]],
  ]
  if (readRicks(after).save_as_default) {
    const { models: _, save_as_default: __, ...defaults } = readRicks(after)
    files.push([
      fileToEdit([globalFolder(place.env)]),
      changesOf(after.models.length ? after.models : models, defaults),
    ])
  }
  replaceFiles(files.map(([file, changes]) => [file, edited(file, changes)]))
  return files.map(([file]) => file)
}

function roleLines(holders: Record<Role, ModelEntry | null>): string[] {
  return Object.entries(holders).map(([role, entry]) => `${role}: ${entry ? entryText(entry) : "none"}`)
}

function template(
  settings: Settings,
  holders: Record<Role, ModelEntry | null>,
  scope: Scope,
  connected: readonly ModelInfo[],
): string {
  const ticked = selection(settings, scope)
    .map(entryOf)
    .filter(({ model }) => connected.some(({ id }) => id === model))
  const shown = (value: unknown): string => (value === true ? "on" : value === false ? "off" : String(value ?? "none"))
  return [
    scope === "ricks" ? "@ricks setup" : "/moot setup",
    ...ticked.map((entry) => `- [x] ${entryText(entry)}`),
    ...connected.filter(({ id }) => !ticked.some(({ model }) => model === id)).map(({ id }) => `- [ ] ${id}`),
    ...(scope === "ricks" ? [] : roleLines(holders)),
    ...Object.entries(KNOBS).map(([name, [key]]) => `${name}: ${shown(readRicks(settings)[key])}`),
  ].join("\n")
}

interface Current {
  models: (ModelInfo & { selected: boolean; variant: string | null })[]
  ricks: RicksSettings
  holders: Record<Role, ModelEntry | null>
  template: string
}

function readSetup(place: Context, connected: readonly ModelInfo[], scope: Scope): Current {
  // Read anew, since the files may just have changed.
  const reader = place.settings.reopen()
  const [settings, holders] = [reader.load("ricks"), holdersIn(reader)]
  const selected = selection(settings, scope).map(entryOf)
  const models = connected.map((info) => {
    const entry = selected.find(({ model }) => model === info.id)
    return { ...info, selected: entry !== undefined, variant: entry?.variant ?? null }
  })
  return { models, ricks: readRicks(settings), holders, template: template(settings, holders, scope, connected) }
}

export async function setup({ scope, text }: SetupCall, context: Context): Promise<Reply> {
  const connected = context.models?.() ?? (await context.host().catalog()).models
  const saved = text.trim() ? changeSetup(context, connected, scope, text) : []
  const { models, ricks, holders, template: form } = readSetup(context, connected, scope)
  const command = form.slice(0, form.indexOf("\n"))
  const rows = models
    .filter((model) => model.selected || saved.length === 0)
    .map(({ id, variants, price, selected, variant }) => [
      selected ? `yes${variant ? ` (${variant})` : ""}` : "",
      id,
      variants.join(", "),
      price ? `$${price.input} / $${price.output}` : "unknown",
    ])
  const listing = table(["Selected", "Model", "Variants", "Price a million tokens, in / out"], rows)
  const blocks = saved.length
    ? [
        line(`Saved to ${saved.join(" and ")}.`),
        ...section(
          "Selected models",
          rows.length
            ? listing
            : line(
                scope === "ricks"
                  ? "None. Select one before you run ricks."
                  : "None, so the chat's model takes every seat.",
              ),
        ),
        ...section("Judge and advisor", bullets(roleLines(holders)), line("With none, it is the chat's model.")),
        ...section("ricks", bullets(form.split("\n").slice(-Object.keys(KNOBS).length))),
      ]
    : [
        ...section("Connected models", listing),
        ...section(
          "Change it",
          line(
            `Send one shortcut, such as \`${command} toggle ${connected[0]?.id}\`, \`reasoning <model> <variant>\`, \`judge <model>\`, \`advisor <model>\`, \`select all\` or \`max rounds 5\`. Or edit this and send it whole; add \`| reasoning: <variant>\` after a model to pick its variant.`,
          ),
          code("markdown", form),
        ),
      ]
  const idOf = (entry: ModelEntry | null): string | null => entry && entryOf(entry).model
  return {
    text: toChat(blocks),
    json: () => ({ models, judge: idOf(holders.judge), advisor: idOf(holders.advisor), ricks, template: form, saved }),
  }
}
