import { existsSync, statSync } from "node:fs"
import { dirname, resolve } from "node:path"
import { EXIT } from "../../base/exit.ts"
import { isZenFree, ZEN_ADVICE } from "../../base/providers.ts"
import { Refusal } from "../../base/refusal.ts"
import { plural } from "../../base/text.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { isRecord, valueAt } from "../../config/jsonc.ts"
import type { Layer } from "../../config/layers.ts"
import type { ModelEntry, Settings } from "../../config/schema.ts"
import { entryOf } from "../../config/schema.ts"
import type { Catalog } from "../../engine/index.ts"
import { openRuns, Roster } from "../../engine/index.ts"
import { logPath, writeFault } from "../../log/database.ts"
import { FORMAT } from "../../log/schema.ts"
import { UnreadableRun } from "../../log/unreadable.ts"
import { toChat } from "../../render/markdown.ts"
import { modelName } from "../../render/totals.ts"
import { asProviderKey, knownSecrets } from "../../workspace/mask/known.ts"
import { Mask } from "../../workspace/mask/mask.ts"
import { ADVISOR_SETTINGS } from "../advisor/settings.ts"
import { presetsOf, ROLES } from "../discuss/presets.ts"
import { reviewSettings } from "../review/settings.ts"
import { RICKS_SETTINGS } from "../ricks/settings.ts"
import type { DoctorReport } from "./doctor-view.ts"
import { doctorBlocks } from "./doctor-view.ts"

/** Runs one check. A refusal already says what is wrong and what to do, so it becomes the fault as it is. */
async function tried<T>(faults: string[], check: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await check()
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    faults.push(error.message)
    return undefined
  }
}

function settingRows(settings: Settings, layers: readonly Layer[]): DoctorReport["settings"] {
  const paths = Object.entries(settings).flatMap(([key, value]): [string[], unknown][] =>
    isRecord(value) && key !== "judge"
      ? Object.entries(value).map(([inner, leaf]) => [[key, inner], leaf])
      : [[[key], value]],
  )
  return paths.map(([path, value]) => ({
    key: path.join("."),
    value,
    from: layers.findLast((layer) => valueAt(layer.value, path) !== undefined)?.name ?? "default",
  }))
}

async function seatRows(
  settings: Settings,
  own: Partial<Record<string, Settings>>,
  catalog: Catalog,
  faults: string[],
): Promise<DoctorReport["seats"]> {
  const roster = new Roster(catalog, settings)
  const numbered = (label: string, entries: readonly ModelEntry[]): [string, ModelEntry][] =>
    entries.map((entry, index) => [`${label} ${index + 1}`, entry])
  const wanted: [string, ModelEntry | null][] = [
    ...(settings.models.length ? numbered("seat", settings.models) : [["every seat", null] satisfies [string, null]]),
    ["judge", settings.judge],
    ...numbered("ricks reviewer", RICKS_SETTINGS.read(own.ricks ?? settings).ricks.models ?? []),
    ...(own.lab && !Bun.deepEquals(own.lab.models, settings.models) ? numbered("lab seat", own.lab.models) : []),
    ...numbered("code reviewer", reviewSettings(settings).models ?? []),
    ["advisor", ADVISOR_SETTINGS.read(own.advisor ?? settings).advisor.model],
  ]
  const rows = []
  for (const [seat, entry] of wanted) {
    const chain = await tried(faults, () => (entry ? roster.fromEntry(entry) : roster.chat()))
    const free = catalog.models.find((info) => info.id === chain?.models[0].id && isZenFree(info))
    if (free) faults.push(`${free.id} would take a seat. ${ZEN_ADVICE}`)
    const model = chain
      ? chain.models.map(modelName).join(", then ")
      : `${entry ? entryOf(entry).model : "none"} (unusable)`
    rows.push({ seat, model: entry || !chain ? model : `${model} (the chat's model)` })
  }
  for (const agent of catalog.agents.filter(
    ({ name }) => ROLES.has(name) && !(name === "moderator" && roster.hasJudge),
  )) {
    const chain = await tried(faults, () => roster.ofAgent(agent))
    if (agent.model)
      rows.push({
        seat: `${agent.name}, by your agent of that name`,
        model: `${modelName(agent.model)}${chain ? "" : " (unusable)"}`,
      })
  }
  faults.push(
    ...[...roster.notices].map((notice) => `${notice} Connect its provider in OpenCode, or change the setting.`),
  )
  return rows
}

async function logHealth(context: Context, faults: string[]): Promise<string> {
  const path = logPath(context.project.root)
  if (!existsSync(path)) return `None yet. The first run creates ${path}.`
  using runs = await openRuns(context)
  const { log } = runs
  const { size, mode } = statSync(path)
  faults.push(
    ...log
      .faults()
      .map((fault) => `The log is damaged: ${fault}. Export the runs that still open, then move ${path} aside.`),
  )
  if (process.platform !== "win32" && mode & 0o077) faults.push(`Others can read the log. Run \`chmod 600 ${path}\`.`)
  if (writeFault(path))
    faults.push(`The log can be read, but no run can be added. Make ${dirname(path)} a folder that you can write.`)
  const ids = log.ids()
  for (const id of ids) {
    const run = runs.tryRead(id)
    if (run instanceof UnreadableRun) faults.push(run.message)
  }
  return `${path}: format ${FORMAT}, ${plural(ids.length, "run")}, ${Math.ceil(size / 1024)} KiB.`
}

export async function doctor(_: unknown, context: Context): Promise<Reply> {
  const faults: string[] = []
  const catalog = await tried(faults, () => context.host().catalog())
  const layers = await tried(faults, () => context.settings.layers())
  const settings = layers && context.settings.merge(layers)
  const rows = settings ? settingRows(settings, layers) : []
  const own: Partial<Record<string, Settings>> = {}
  const ignored: string[] = []
  for (const feature of settings ? context.settings.switches.filter((name) => name !== "review") : []) {
    const its = await tried(faults, () => context.settings.layers(feature))
    if (!its) continue
    own[feature] = context.settings.merge(its)
    const foreign = settingRows(context.settings.merge(its), its).filter(
      ({ from }) => from !== "default" && !layers?.some(({ name }) => name === from),
    )
    rows.push(...foreign.map((row) => ({ ...row, key: `${row.key} (for ${feature})` })))
    ignored.push(
      ...its.flatMap((layer) => (layer.ignored?.length ? [`${layer.name}: ${layer.ignored.join(", ")}`] : [])),
    )
  }
  const report: DoctorReport = {
    host: catalog ? `OpenCode ${catalog.version}` : "No OpenCode",
    root: context.project.root,
    bin: resolve(import.meta.dir, "../../cli/moot"),
    settings: rows,
    ignored,
    seats: settings && catalog ? await seatRows(settings, own, catalog, faults) : [],
    presets: settings
      ? [...presetsOf(settings)].map(([name, { description }]) => (description ? `${name}: ${description}` : name))
      : [],
    agents: [...new Set([...ROLES.keys(), ...(catalog?.agents ?? []).map(({ name }) => name)])],
    models: (catalog?.models ?? []).map(({ id, variants }) =>
      variants.length ? `${id} (${variants.join(", ")})` : id,
    ),
    log: (await tried(faults, () => logHealth(context, faults))) ?? "Cannot be used.",
    faults: [...new Set(faults)],
  }
  const mask = new Mask([
    ...(catalog?.secrets ?? []).flatMap(asProviderKey),
    ...(await knownSecrets(context.project, context.env)),
  ])
  const hide = (shown: string): string => mask.applyToError(shown)
  return {
    text: hide(toChat(doctorBlocks(report))),
    json: () => JSON.parse(hide(JSON.stringify(report))),
    exit: report.faults.length ? EXIT.rejected : EXIT.ok,
  }
}
