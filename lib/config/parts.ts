import * as v from "valibot"
import { memoised } from "../base/memoised.ts"
import type { Env } from "../base/process.ts"
import { fields } from "../base/schema.ts"
import type { ForeignFile } from "./foreign.ts"
import type { JsoncFile } from "./jsonc.ts"
import { commonEntries, type ModelEntry, type Settings } from "./schema.ts"

/** What one feature adds to the settings. */
export interface SettingsPart<Entries extends v.ObjectEntries = v.ObjectEntries> {
  /** Keys at the top of a settings file, each with its default. */
  entries: Entries
  /** Other plugins' files, lowest first. They and `environment` count only for the feature's own runs. */
  foreign?: readonly ForeignFile[] | undefined
  environment?(env: Env): JsoncFile
  /** The models that its keys name, for a shell to complete. */
  listModels?(settings: Settings): readonly ModelEntry[] | null
  /** Where its runs write files, which no seat of any run may read. */
  outputFolder?(settings: Settings): string
}

export function defineSettings<Entries extends v.ObjectEntries>(
  part: SettingsPart<Entries>,
): SettingsPart<Entries> & { read(settings: Settings): v.InferOutput<v.ObjectSchema<Entries, undefined>> } {
  return { ...part, read: v.parser(v.object(part.entries)) }
}

export interface SettingsOwner {
  /** Its name in `disable`. Switched off, it adds nothing to OpenCode. Its verbs stay, and its runs still read. */
  switch?: string
  settings?: SettingsPart
}

export function listSwitches(owners: readonly SettingsOwner[]): string[] {
  return [...new Set(owners.flatMap((owner) => owner.switch ?? []))]
}

export const composeSchema = memoised((owners: readonly SettingsOwner[]): v.GenericSchema<unknown, Settings> => {
  const disable = v.optional(v.array(v.picklist(listSwitches(owners)), "expected a list"), [])
  const own = Object.fromEntries(owners.flatMap(({ settings }) => Object.entries(settings?.entries ?? {})))
  return fields({ ...commonEntries, disable, ...(own as object) })
})
