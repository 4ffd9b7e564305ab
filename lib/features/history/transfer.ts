import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { dirname, resolve } from "node:path"
import { LIMITS } from "../../base/limits.ts"
import { messageOf, Refusal, unknownChoice } from "../../base/refusal.ts"
import { jsonText } from "../../base/text.ts"
import type { Context, Reply } from "../../commands/command.ts"
import { type LoadedRun, openRuns, type RunStore } from "../../engine/index.ts"
import type { LoggedEvent } from "../../log/events.ts"
import { UnreadableRun } from "../../log/fold.ts"
import { fromJsonl, toJsonl } from "../../log/jsonl.ts"
import { toAdr } from "../../render/adr.ts"
import { toHtml } from "../../render/html/page.ts"
import { listingJson, reportJson } from "../../render/json.ts"
import { toMarkdown } from "../../render/markdown.ts"
import { reportBlocks } from "../../render/sections.ts"
import { kindOf } from "../../render/view.ts"
import { asText } from "../../workspace/file-text.ts"
import { realPath } from "../../workspace/paths.ts"
import type { HistoryCall } from "./index.ts"

/* Writes a run to a file, and adds one from a file. */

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

function inferFormat(file = ""): string {
  if (/\.pdf$/i.test(file)) throw new Refusal("For a PDF, export to a .html file, and print that from a browser.")
  return BY_EXTENSION.find(([extension]) => extension.test(file))?.[1] ?? "md"
}

function renderExport(runs: RunStore, id: string, format: string): string {
  // Events are written as they are stored, so that a run which this version cannot decode can still be saved.
  if (format === "jsonl") return toJsonl(id, runs.log.events(id))
  const state = runs.readLinked(id)
  const ofProtocols = runs.protocols.flatMap(({ exports }) => Object.keys(exports ?? {}))
  const formats = [...Object.keys(FORMATS), "jsonl", ...ofProtocols]
  if (!formats.includes(format)) throw unknownChoice("format", format, formats)
  const document = FORMATS[format]?.(state) ?? state.protocol.exports?.[format]?.render(state)
  if (document === undefined)
    throw new Refusal(`Run ${id} is of the kind "${kindOf(state)}", which does not export as ${format}.`)
  return document
}

export async function exportRun({ run, format, out }: HistoryCall<"export">, context: Context): Promise<Reply> {
  using runs = await openRuns(context)
  const id = runs.log.resolve(run)
  const document = renderExport(runs, id, format ?? inferFormat(out))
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

function readExport(path: string, file: string): string {
  try {
    const stat = statSync(path)
    if (!stat.isFile()) throw new Error("it is not a regular file")
    if (stat.size > LIMITS.importBytes) throw new Error(`it is over the limit of ${LIMITS.importBytes / 2 ** 20} MiB`)
    const content = asText(readFileSync(path))
    if (content === null) throw new Error("it is not UTF-8 text")
    return content
  } catch (error) {
    throw new Refusal(`Cannot import ${file}: ${messageOf(error)}.`)
  }
}

export async function importRun({ file }: HistoryCall<"import">, context: Context): Promise<Reply> {
  const { id, events } = fromJsonl(file, readExport(resolve(context.project.directory, file), file))
  const all: LoggedEvent[] = [...events, { type: "run.imported", seq: events.length + 1, at: Date.now() }]
  using existing = await openRuns(context)
  if (existing.log.lastSeq(id) > 0)
    throw new Refusal(`Run ${id} is already in the log. To replace it, run \`moot forget ${id}\` first.`)
  let state: LoadedRun
  try {
    state = existing.decode(id, all)
  } catch (error) {
    throw error instanceof UnreadableRun ? new Refusal(`Cannot import ${file}: ${error.detail}.`) : error
  }
  using runs = await openRuns(context, { create: true })
  runs.log.append(id, all)
  return { text: `Imported run ${id}. See it with \`moot replay ${id}\`.\n`, json: () => listingJson(state) }
}
