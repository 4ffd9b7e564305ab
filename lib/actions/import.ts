import { readFileSync, statSync } from "node:fs"
import { resolve } from "node:path"
import { fromJsonl } from "../log/exported.ts"
import { Log } from "../log/log.ts"
import { fields, text } from "../rules/check.ts"
import { LIMITS } from "../rules/limits.ts"
import { messageOf, Refusal } from "../rules/refusal.ts"
import { listingJson } from "../views/json.ts"
import { asText } from "../workspace/attachments.ts"
import { action } from "./action.ts"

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

export const importRun = action(fields({ file: text(4096) }), ({ file }, { project }) => {
  const { id, events } = fromJsonl(file, readExport(resolve(project.directory, file), file))
  using log = new Log(project.root, { create: true })
  if (log.lastSeq(id) > 0)
    throw new Refusal(`Run ${id} is already in the log. To replace it, run \`moot forget ${id}\` first.`)
  log.append(id, [...events, { type: "run.imported", seq: events.length + 1, at: Date.now() }])
  const state = log.read(id)
  return { text: `Imported run ${id}. See it with \`moot replay ${id}\`.\n`, json: () => listingJson(state) }
})
