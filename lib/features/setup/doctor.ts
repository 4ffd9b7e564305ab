import { existsSync, statSync } from "node:fs"
import { dirname, resolve } from "node:path"
import { isZenFree, ZEN_ADVICE } from "../../base/providers.ts"
import { Refusal } from "../../base/refusal.ts"
import { oneLine, plural } from "../../base/text.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { EXIT } from "../../commands/command.ts"
import { isRecord, valueAt } from "../../config/jsonc.ts"
import type { Layer } from "../../config/layers.ts"
import { entryOf, type ModelEntry, type Settings } from "../../config/schema.ts"
import { type Catalog, openRuns, Roster } from "../../engine/index.ts"
import { logPath, writeFault } from "../../log/database.ts"
import { UnreadableRun } from "../../log/fold.ts"
import { FORMAT } from "../../log/schema.ts"
import { bullets, line, section, table } from "../../render/blocks.ts"
import { toChat } from "../../render/markdown.ts"
import { modelName } from "../../render/totals.ts"
import { asProviderKey, knownSecrets } from "../../workspace/mask/known.ts"
import { Mask } from "../../workspace/mask/mask.ts"
import { checkSandbox } from "../../workspace/sandbox/self-check.ts"
import { ADVISOR_SETTINGS } from "../advisor/settings.ts"
import { presetsOf, ROLES } from "../discuss/presets.ts"
import { reviewSettings } from "../review/settings.ts"
import { RICKS_SETTINGS } from "../ricks/settings.ts"

const MODELS_SHOWN = 60

/** Runs one check. A refusal already says what is wrong and what to do, so it becomes the fault as it is. */
async function runCheck<T>(faults: string[], check: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await check()
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    faults.push(error.message)
    return undefined
  }
}

function listSettings(settings: Settings, layers: readonly Layer[]): { key: string; value: unknown; from: string }[] {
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

async function checkSeats(
  settings: Settings,
  own: Partial<Record<string, Settings>>,
  catalog: Catalog,
  faults: string[],
): Promise<{ seat: string; model: string }[]> {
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
    const chain = await runCheck(faults, () => (entry ? roster.fromEntry(entry) : roster.chat()))
    const free = catalog.models.find((info) => info.id === chain?.models[0].id && isZenFree(info))
    if (free) faults.push(`${free.id} would take a seat. ${ZEN_ADVICE}`)
    const usable = chain && chain.models.map(modelName).join(", then ") + (entry ? "" : " (the chat's model)")
    rows.push({ seat, model: usable ?? `${entry ? entryOf(entry).model : "none"} (unusable)` })
  }
  for (const agent of catalog.agents) {
    if (!ROLES.has(agent.name) || (agent.name === "moderator" && roster.hasJudge)) continue
    const chain = await runCheck(faults, () => roster.ofAgent(agent))
    const seat = `${agent.name}, by your agent of that name`
    if (agent.model) rows.push({ seat, model: modelName(agent.model) + (chain ? "" : " (unusable)") })
  }
  for (const notice of roster.notices) faults.push(`${notice} Connect its provider in OpenCode, or change the setting.`)
  return rows
}

async function checkLog(context: Context, faults: string[]): Promise<string> {
  const path = logPath(context.project.root)
  if (!existsSync(path)) return `None yet. The first run creates ${path}.`
  using runs = await openRuns(context)
  const { size, mode } = statSync(path)
  for (const fault of runs.log.faults())
    faults.push(`The log is damaged: ${fault}. Export the runs that still open, then move ${path} aside.`)
  if (process.platform !== "win32" && mode & 0o077) faults.push(`Others can read the log. Run \`chmod 600 ${path}\`.`)
  if (writeFault(path))
    faults.push(`The log can be read, but no run can be added. Make ${dirname(path)} a folder that you can write.`)
  const ids = runs.log.ids()
  for (const id of ids) {
    const run = runs.tryRead(id)
    if (run instanceof UnreadableRun) faults.push(run.message)
  }
  return `${path}: format ${FORMAT}, ${plural(ids.length, "run")}, ${Math.ceil(size / 1024)} KiB.`
}

/** Without `prove` nothing needs a sandbox, so the lack of one is no fault. */
async function describeSandbox(context: Context, isNeeded: boolean, faults: string[]): Promise<string> {
  const own: string[] = []
  const checked = await runCheck(own, () => checkSandbox(context.env))
  if (isNeeded) faults.push(...own)
  return checked ? `${checked.name}. It passed its check, so seats can run code with --prove.` : own.join(" ")
}

export async function doctor(_: unknown, context: Context): Promise<Reply> {
  const faults: string[] = []
  const catalog = await runCheck(faults, () => context.host().catalog())
  const layers = await runCheck(faults, () => context.settings.layers())
  const settings = layers && context.settings.merge(layers)
  const rows = settings ? listSettings(settings, layers) : []
  const own: Partial<Record<string, Settings>> = {}
  const ignored: string[] = []
  for (const feature of settings ? context.settings.switches.filter((name) => name !== "review") : []) {
    const its = await runCheck(faults, () => context.settings.layers(feature))
    if (!its) continue
    own[feature] = context.settings.merge(its)
    for (const row of listSettings(own[feature], its)) {
      const isForeign = row.from !== "default" && !layers?.some(({ name }) => name === row.from)
      if (isForeign) rows.push({ ...row, key: `${row.key} (for ${feature})` })
    }
    for (const layer of its) if (layer.ignored?.length) ignored.push(`${layer.name}: ${layer.ignored.join(", ")}`)
  }
  const report = {
    host: catalog ? `OpenCode ${catalog.version}` : "No OpenCode",
    root: context.project.root,
    bin: resolve(import.meta.dir, "../../cli/moot"),
    settings: rows,
    ignored,
    seats: settings && catalog ? await checkSeats(settings, own, catalog, faults) : [],
    presets: settings
      ? [...presetsOf(settings)].map(([name, { description }]) => (description ? `${name}: ${description}` : name))
      : [],
    agents: [...new Set([...ROLES.keys(), ...(catalog?.agents ?? []).map(({ name }) => name)])],
    models: (catalog?.models ?? []).map(({ id, variants }) =>
      variants.length ? `${id} (${variants.join(", ")})` : id,
    ),
    log: (await runCheck(faults, () => checkLog(context, faults))) ?? "Cannot be used.",
    sandbox: await describeSandbox(context, settings?.prove === true, faults),
    faults: [...new Set(faults)],
  }

  const { host, root, models } = report
  const more = models.length > MODELS_SHOWN ? `, and ${models.length - MODELS_SHOWN} more` : ""
  const seatCells = report.seats.map(({ seat, model }) => [seat, model])
  const settingCells = rows.map(({ key, value, from }) => [key, oneLine(JSON.stringify(value), 200), from])
  const found = faults.length ? plural(report.faults.length, "fault") : "No faults"
  const blocks = [
    ...section("Settings", table(["Setting", "Value", "Set by"], settingCells)),
    ...section("Keys with no counterpart", bullets(ignored)),
    ...section("Presets", bullets(report.presets)),
    ...section("Roles and agents", line(report.agents.join(", "))),
    ...section("Connected models", line(models.slice(0, MODELS_SHOWN).join(", ") + more || "None.")),
    ...section("Seats", table(["Seat", "Model"], seatCells)),
    ...section("Log", line(report.log)),
    ...section("Sandbox", line(report.sandbox)),
    ...section("Shell", line(`The shell command is ${report.bin}. Link it into a folder on your PATH.`)),
    // A screen shows the end of a long text.
    ...section("Conclusion", bullets(report.faults), line(`${host}, in ${root}. ${found} found.`)),
  ]
  const mask = new Mask([
    ...(catalog?.secrets ?? []).flatMap(asProviderKey),
    ...(await knownSecrets(context.project, context.env)),
  ])
  return {
    text: mask.applyToError(toChat(blocks)),
    json: () => JSON.parse(mask.applyToError(JSON.stringify(report))),
    exit: faults.length ? EXIT.rejected : EXIT.ok,
  }
}
