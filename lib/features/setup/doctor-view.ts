import { oneLine, plural } from "../../base/text.ts"
import type { Block } from "../../render/blocks.ts"
import { bullets, line, section, table } from "../../render/blocks.ts"

const MODELS_SHOWN = 60

/** What `doctor` found. */
export interface DoctorReport {
  host: string
  root: string
  faults: string[]
  seats: { seat: string; model: string }[]
  settings: { key: string; value: unknown; from: string }[]
  ignored: string[]
  presets: string[]
  agents: string[]
  models: string[]
  log: string
  bin: string
}

export function doctorBlocks({
  host,
  root,
  faults,
  seats,
  settings,
  ignored,
  presets,
  agents,
  models,
  log,
  bin,
}: DoctorReport): Block[] {
  const more = models.length > MODELS_SHOWN ? `, and ${models.length - MODELS_SHOWN} more` : ""
  const seatRows = seats.map(({ seat, model }) => [seat, model])
  const settingRows = settings.map(({ key, value, from }) => [key, oneLine(JSON.stringify(value), 200), from])
  return [
    line(`${host}, in ${root}. ${faults.length ? plural(faults.length, "fault") : "No faults"} found.`),
    ...section("Faults", bullets(faults)),
    ...section("Seats", table(["Seat", "Model"], seatRows)),
    ...section("Settings", table(["Setting", "Value", "Set by"], settingRows)),
    ...section("Keys with no counterpart", bullets(ignored)),
    ...section("Presets", bullets(presets)),
    ...section("Roles and agents", line(agents.join(", "))),
    ...section("Connected models", line(models.slice(0, MODELS_SHOWN).join(", ") + more || "None.")),
    ...section("Log", line(log)),
    ...section("Shell", line(`The shell command is ${bin}. Link it into a folder on your PATH.`)),
  ]
}
