import { mkdirSync, writeFileSync } from "node:fs"
import { dirname, resolve } from "node:path"
import { messageOf, Refusal, unknownChoice } from "../../base/refusal.ts"
import { jsonText } from "../../base/text.ts"
import type { Context, Reply } from "../../commands/command.ts"
import type { LoadedRun, RunStore } from "../../engine/index.ts"
import { openRuns } from "../../engine/index.ts"
import { toJsonl } from "../../log/jsonl.ts"
import { toAdr } from "../../render/adr.ts"
import { toHtml } from "../../render/html/page.ts"
import { reportJson } from "../../render/json.ts"
import { toMarkdown } from "../../render/markdown.ts"
import { reportBlocks } from "../../render/report.ts"
import { kindOf } from "../../render/view.ts"
import { realPath } from "../../workspace/paths.ts"
import type { HistoryCall } from "./index.ts"

const FORMATS: Record<string, (state: LoadedRun) => string> = {
  md: (state) => toMarkdown(reportBlocks(state)),
  json: (state) => jsonText(reportJson(state)),
  html: toHtml,
  adr: toAdr,
}

const BY_EXTENSION: [RegExp, format: string][] = [
  [/\.html?$/i, "html"],
  [/\.sarif(?:\.json)?$/i, "sarif"],
  [/\.json$/i, "json"],
  [/\.(?:jsonl|ndjson)$/i, "jsonl"],
  [/\.adr(?:\.md)?$/i, "adr"],
]

function formatOf(file = ""): string {
  if (/\.pdf$/i.test(file)) throw new Refusal("For a PDF, export to a .html file, and print that from a browser.")
  return BY_EXTENSION.find(([extension]) => extension.test(file))?.[1] ?? "md"
}

function documentOf(runs: RunStore, id: string, format: string): string {
  // Events are written as they are stored, so that a run which this version cannot decode can still be saved.
  if (format === "jsonl") return toJsonl(id, runs.log.events(id))
  const state = runs.readLinked(id)
  const formats = [
    ...Object.keys(FORMATS),
    "jsonl",
    ...runs.protocols.flatMap(({ exports }) => Object.keys(exports ?? {})),
  ]
  if (!formats.includes(format)) throw unknownChoice("format", format, formats)
  const document = FORMATS[format]?.(state) ?? state.protocol.exports?.[format]?.render(state)
  if (document === undefined)
    throw new Refusal(`Run ${id} is of the kind "${kindOf(state)}", which does not export as ${format}.`)
  return document
}

export async function exportRun({ run, format, out }: HistoryCall<"export">, context: Context): Promise<Reply> {
  using runs = await openRuns(context)
  const id = runs.log.resolve(run)
  const document = documentOf(runs, id, format ?? formatOf(out))
  if (out === undefined) return { text: document, isVerbatim: true }
  const path = resolve(context.project.directory, out)
  if (realPath(path).startsWith(realPath(runs.log.path)))
    throw new Refusal("--out names the log itself. Choose another file.")
  try {
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, document)
  } catch (error) {
    throw new Refusal(`Cannot write ${out}: ${messageOf(error)}`)
  }
  return { text: `Wrote run ${id} to ${path}\n` }
}
