import * as v from "valibot"
import { LIMITS } from "../base/limits.ts"
import { text } from "../base/schema.ts"
import { FileNames, ModelNames } from "../config/schema.ts"
import type { Argument } from "./command.ts"
import { flag, oneWord } from "./define.ts"

/* The arguments that many commands share. */

export const Topic = text(LIMITS.topicChars)
export const Label = text(LIMITS.labelChars)
export const OnOff = v.optional(v.boolean("expected true or false"))

/** For an argument that names a run. */
export const NAMES_RUN: Pick<Argument, "suggestions"> = {
  suggestions: async (context) => (await import("./suggestions.ts")).recentRuns(context),
}

export const runArgument = oneWord(v.optional(Label, "last"), "A run's id, a unique prefix of it, or last", NAMES_RUN)

export const modelsArgument = flag(ModelNames, "The models to seat, by name or number, with commas", {
  commas: true,
  suggestions: async (context) => (await import("./suggestions.ts")).configuredModels(context),
})

export const filesArgument = flag(
  FileNames,
  "A file, folder or glob to attach, or - for standard input. May be repeated",
  { flag: "file" },
)

export const webArgument = flag(OnOff, "Have a researcher search the web for the topic first")
export const proveArgument = flag(OnOff, "Let the seats run code, in a sandbox", { isUsersOnly: true })
export const verboseArgument = flag(OnOff, "Add the transcript to the result")

/** What every command that seats models takes. */
export const seatingArguments = { models: modelsArgument, files: filesArgument, verbose: verboseArgument }
