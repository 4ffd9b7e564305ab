import { readFileSync, statSync } from "node:fs"
import { resolve } from "node:path"
import { LIMITS } from "../../base/limits.ts"
import { messageOf, Refusal } from "../../base/refusal.ts"
import type { Context, Reply } from "../../commands/command.ts"
import type { LoadedRun } from "../../engine/index.ts"
import { openRuns } from "../../engine/index.ts"
import type { LoggedEvent } from "../../log/events.ts"
import { fromJsonl } from "../../log/jsonl.ts"
import { UnreadableRun } from "../../log/unreadable.ts"
import { listingJson } from "../../render/json.ts"
import { asText } from "../../workspace/file-text.ts"
import type { HistoryCall } from "./index.ts"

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
