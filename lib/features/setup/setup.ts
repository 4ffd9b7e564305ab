import { check } from "../../base/schema.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { edited, type SettingEdit } from "../../config/edit.ts"
import { fileToEdit, globalFolder, projectSettingsFile, type SettingsReader } from "../../config/layers.ts"
import { entryOf, type ModelEntry } from "../../config/schema.ts"
import { bullets, code, line, section, table } from "../../render/blocks.ts"
import { toChat } from "../../render/markdown.ts"
import { replaceFiles } from "../../workspace/write.ts"
import { ADVISOR_SETTINGS } from "../advisor/settings.ts"
import { RICKS_SETTINGS } from "../ricks/settings.ts"
import type { SetupCall } from "./index.ts"
import { type Choices, type Edits, KNOBS, readShortcuts } from "./shortcuts.ts"

type Scope = SetupCall["scope"]

const ROLE_PATHS = { judge: ["judge"], advisor: ["advisor", "model"] }

function readChoices(reader: SettingsReader, scope: Scope): Choices {
  const settings = reader.load("ricks")
  const { ricks } = RICKS_SETTINGS.read(settings)
  const { advisor } = ADVISOR_SETTINGS.read(reader.loadOrDefaults("advisor"))
  const models = (scope === "ricks" && ricks.models) || settings.models
  return { models, roles: { judge: reader.load().judge, advisor: advisor.model }, ricks }
}

/** Writes all the edits or none, and returns the files that it wrote. */
function saveEdits({ models, roles, ricks }: Edits, before: Choices, scope: Scope, context: Context): string[] {
  const wanted = { models: models ?? before.models, ricks: { ...before.ricks, ...ricks } }
  const after = check(context.settings.schema, wanted, "Nothing was changed")
  const modelsPath = scope === "ricks" ? ["ricks", "models"] : ["models"]
  const listChanges = (list: ModelEntry[] | undefined, knobs: object): SettingEdit[] => [
    ...(list ? [[modelsPath, list] satisfies SettingEdit] : []),
    ...Object.entries(knobs).map(([key, value]): SettingEdit => [["ricks", key], value]),
  ]
  const roleChanges = (["judge", "advisor"] as const)
    .filter((role) => !Bun.deepEquals(roles[role], before.roles[role]))
    .map((role): SettingEdit => [ROLE_PATHS[role], roles[role]])
  const files: [string, SettingEdit[]][] = [
    [projectSettingsFile(context.project), [...listChanges(models, ricks), ...roleChanges]],
  ]
  const { models: _, save_as_default, ...defaults } = RICKS_SETTINGS.read(after).ricks
  if (save_as_default) {
    const changes = listChanges(after.models.length ? after.models : models, defaults)
    files.push([fileToEdit([globalFolder(context.env)]), changes])
  }
  replaceFiles(files.map(([file, changes]) => [file, edited(file, changes)]))
  return files.map(([file]) => file)
}

function formatEntry(entry: ModelEntry): string {
  const { model, variant } = entryOf(entry)
  return variant === undefined ? model : `${model} | reasoning: ${variant ?? "off"}`
}

function formatRoles({ roles }: Choices): string[] {
  return Object.entries(roles).map(([role, entry]) => `${role}: ${entry ? formatEntry(entry) : "none"}`)
}

function formatKnobs({ ricks }: Choices): string[] {
  const show = (value: unknown): string => (value === true ? "on" : value === false ? "off" : String(value ?? "none"))
  return Object.entries(KNOBS).map(([name, [key]]) => `${name}: ${show(ricks[key])}`)
}

export async function setup({ scope, text }: SetupCall, context: Context): Promise<Reply> {
  const connected = context.models?.() ?? (await context.host().catalog()).models
  const before = readChoices(context.settings, scope)
  const saved = text.trim() ? saveEdits(readShortcuts(text, before, connected), before, scope, context) : []
  const choices = readChoices(context.settings.reopen(), scope)
  const ticked = choices.models.map(entryOf).filter(({ model }) => connected.some(({ id }) => id === model))
  const models = connected.map((info) => {
    const entry = ticked.find(({ model }) => model === info.id)
    return { ...info, selected: entry !== undefined, variant: entry?.variant ?? null }
  })
  const command = scope === "ricks" ? "@ricks setup" : "/moot setup"
  const template = [
    command,
    ...ticked.map((entry) => `- [x] ${formatEntry(entry)}`),
    ...models.filter(({ selected }) => !selected).map(({ id }) => `- [ ] ${id}`),
    ...(scope === "ricks" ? [] : formatRoles(choices)),
    ...formatKnobs(choices),
  ].join("\n")
  const rows = models
    .filter((model) => model.selected || saved.length === 0)
    .map(({ id, variants, price, selected, variant }) => [
      selected ? `yes${variant ? ` (${variant})` : ""}` : "",
      id,
      variants.join(", "),
      price ? `$${price.input} / $${price.output}` : "unknown",
    ])
  const listing = table(["Selected", "Model", "Variants", "Price a million tokens, in / out"], rows)
  const none =
    scope === "ricks" ? "None. Select one before you run ricks." : "None, so the chat's model takes every seat."
  const howTo = `Send one shortcut, such as \`${command} toggle ${connected[0]?.id}\`, \`reasoning <model> <variant>\`, \`judge <model>\`, \`advisor <model>\`, \`select all\` or \`max rounds 5\`. Or edit this and send it whole; add \`| reasoning: <variant>\` after a model to pick its variant.`
  const blocks = saved.length
    ? [
        line(`Saved to ${saved.join(" and ")}.`),
        ...section("Selected models", rows.length ? listing : line(none)),
        ...section("Judge and advisor", bullets(formatRoles(choices)), line("With none, it is the chat's model.")),
        ...section("ricks", bullets(formatKnobs(choices))),
      ]
    : [...section("Connected models", listing), ...section("Change it", line(howTo), code("markdown", template))]
  const { roles, ricks } = choices
  const [judge, advisor] = [roles.judge, roles.advisor].map((entry) => entry && entryOf(entry).model)
  return { text: toChat(blocks), json: () => ({ models, judge, advisor, ricks, template, saved }) }
}
