import { findRepair, type RunState, textOf } from "../log/fold.ts"
import { writeArtifacts } from "../workspace/artifacts.ts"
import { toMarkdown } from "./markdown.ts"
import { titledResult } from "./sections.ts"
import type { ViewedRun } from "./view.ts"

/* A run's folder of files, as a projection of the run. */

export type RunFile = [name: string, text: string]

export interface RunFolder {
  /** From the project's root. */
  folder: string
  workflow: string
  files: RunFile[]
  /** For the manifest: which model wrote which file. */
  models: { model: string; file: string }[]
  /** Matches the files of earlier runs that would mislead beside these. */
  outdates?: RegExp
}

/** Each seat's replies in one phase. A repair takes the place of one that could not be read at all. */
export function repliesBySeat(state: RunState, phase: string): RunFile[] {
  const turns = [...state.turns.values()].filter((turn) => turn.phase === phase)
  return [...Map.groupBy(turns, ({ seat }) => seat)].flatMap(([seat, own]): RunFile[] => {
    const texts = own.flatMap(({ key, outcome }) => {
      const replies = [textOf(state, key), textOf(state, findRepair(state, key)?.key)].filter((text) => text !== null)
      return outcome?.ok && outcome.reading ? replies : replies.slice(-1)
    })
    return texts.length ? [[seat, texts.join("\n\n---\n\n")]] : []
  })
}

/** Writes the files with the run's summary, and returns what the user should know about that. */
export function writeRunFolder(
  root: string,
  state: ViewedRun,
  { folder, workflow, files, models, outdates }: RunFolder,
): string[] {
  const summary: RunFile = ["summary.md", toMarkdown(titledResult(state))]
  // No `git add -A` takes a run's files, and no later change holds them.
  const ignoreAll: RunFile = [".gitignore", "*"]
  const kept = writeArtifacts(root, folder, {
    files: new Map(
      [ignoreAll, ...files, summary].map(([name, text]) => [name, text.endsWith("\n") ? text : `${text}\n`]),
    ),
    manifest: { run: state.id, workflow, models },
    outdates,
  })
  return kept.map((copy) => `A file that you had edited was replaced. Your text is kept in ${copy}.`)
}
