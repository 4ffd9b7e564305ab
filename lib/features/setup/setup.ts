import { dirname } from "node:path"
import { check } from "../../base/schema.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { edited, type SettingEdit } from "../../config/edit.ts"
import { valueAt } from "../../config/jsonc.ts"
import { fileToEdit, globalFolder, projectSettingsFile, type SettingsReader } from "../../config/layers.ts"
import { entryOf, type ModelEntry } from "../../config/schema.ts"
import { bullets, code, line, section, table } from "../../render/blocks.ts"
import { toChat } from "../../render/markdown.ts"
import { replaceFiles } from "../../workspace/write.ts"
import { ADVISOR_SETTINGS } from "../advisor/settings.ts"
import { RICKS_SETTINGS } from "../ricks/settings.ts"
import type { SetupCall } from "./index.ts"
import { type Choices, type Edits, KNOBS, readShortcuts } from "./shortcuts.ts"

/** Whose models are chosen, and in which file. */
type Target = Omit<SetupCall, "text">

const ROLE_PATHS = { judge: ["judge"], advisor: ["advisor", "model"] }

function readChoices(reader: SettingsReader, { scope, global }: Target): Choices {
  // A project's own choices must not be copied into the global file.
  const globals = global ? reader.loadGlobal() : null
  const settings = globals ?? reader.load("ricks")
  const { ricks } = RICKS_SETTINGS.read(settings)
  const { advisor } = ADVISOR_SETTINGS.read(globals ?? reader.loadOrDefaults("advisor"))
  const models = (scope === "ricks" && ricks.models) || settings.models
  return { models, roles: { judge: (globals ?? reader.load()).judge, advisor: advisor.model }, ricks }
}

/** Says which of the global file's `changes` have no effect here, because a higher layer sets the same key. */
function describeOverrides(file: string, changes: readonly SettingEdit[], reader: SettingsReader): string[] {
  const higher = reader.layers().filter(({ name }) => dirname(name) !== dirname(file))
  return changes.flatMap(([path]) => {
    const layer = higher.findLast(({ value }) => valueAt(value, path) !== undefined)
    return layer ? [`In this project \`${path.join(".")}\` is still set by ${layer.name}.`] : []
  })
}

/** Writes all the edits or none. `saved` names the files that it wrote. */
function saveEdits(
  { models, roles, ricks }: Edits,
  before: Choices,
  { scope, global }: Target,
  context: Context,
): { saved: string[]; notices: string[] } {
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
  const globalFile = fileToEdit([globalFolder(context.env)])
  const asked = [...listChanges(models, ricks), ...roleChanges]
  const files: [string, SettingEdit[]][] = [[global ? globalFile : projectSettingsFile(context.project), asked]]
  const notices = global ? describeOverrides(globalFile, asked, context.settings) : []
  const { models: _, save_as_default, ...defaults } = RICKS_SETTINGS.read(after).ricks
  if (save_as_default && !global) {
    const changes = listChanges(after.models.length ? after.models : models, defaults)
    files.push([globalFile, changes])
  }
  replaceFiles(files.map(([file, changes]) => [file, edited(file, changes)]))
  return { saved: files.map(([file]) => file), notices }
}

/** The command that edits the same settings again. */
function formatCommand({ scope, global }: Target): string {
  if (scope === "ricks") return global ? "/moot setup --global --scope ricks" : "@ricks setup"
  return global ? "/moot setup --global" : "/moot setup"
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

export async function setup({ text, ...target }: SetupCall, context: Context): Promise<Reply> {
  const { scope } = target
  const connected = context.models?.() ?? (await context.host().catalog()).models
  const before = readChoices(context.settings, target)
  const { saved, notices } = text.trim()
    ? saveEdits(readShortcuts(text, before, connected), before, target, context)
    : { saved: [], notices: [] }
  const choices = readChoices(context.settings.reopen(), target)
  const ticked = choices.models.map(entryOf).filter(({ model }) => connected.some(({ id }) => id === model))
  const models = connected.map((info) => {
    const entry = ticked.find(({ model }) => model === info.id)
    return { ...info, selected: entry !== undefined, variant: entry?.variant ?? null }
  })
  const command = formatCommand(target)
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
  const howTo = `Name the models to seat, as in \`${[command, ...connected.slice(0, 2).map(({ id }) => id)].join(" ")}\`, or send one shortcut, such as \`toggle <model>\`, \`reasoning <model> <variant>\`, \`judge <model>\`, \`advisor <model>\`, \`select all\` or \`max rounds 5\`. Or edit this and send it whole; add \`| reasoning: <variant>\` after a model to pick its variant.`
  const blocks = saved.length
    ? [
        line(`Saved to ${saved.join(" and ")}.`),
        ...section("Selected models", rows.length ? listing : line(none)),
        ...section("Judge and advisor", bullets(formatRoles(choices)), line("With none, it is the chat's model.")),
        ...section("ricks", bullets(formatKnobs(choices))),
        ...notices.map(line),
      ]
    : [...section("Connected models", listing), ...section("Change it", line(howTo), code("markdown", template))]
  const { roles, ricks } = choices
  const [judge, advisor] = [roles.judge, roles.advisor].map((entry) => entry && entryOf(entry).model)
  return { text: toChat(blocks), json: () => ({ models, judge, advisor, ricks, template, saved, notices }) }
}
