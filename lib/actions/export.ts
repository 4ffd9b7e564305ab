import { mkdirSync, writeFileSync } from "node:fs"
import { dirname, resolve } from "node:path"
import * as v from "valibot"
import { logPath } from "../log/database.ts"
import { toJsonl } from "../log/exported.ts"
import type { RunState } from "../log/fold.ts"
import { fields, text } from "../rules/check.ts"
import { messageOf, Refusal } from "../rules/refusal.ts"
import { toAdr } from "../views/adr.ts"
import { toHtml } from "../views/html/page.ts"
import { reportJson } from "../views/json.ts"
import { toMarkdown } from "../views/markdown.ts"
import { reportBlocks } from "../views/report.ts"
import { toSarif } from "../views/sarif.ts"
import { jsonText } from "../views/text.ts"
import { realPath } from "../workspace/paths.ts"
import { action } from "./action.ts"
import { readRun } from "./browse.ts"
import { RunName } from "./calls.ts"

const FORMATS = {
  md: (state: RunState): string => toMarkdown(reportBlocks(state)),
  json: (state: RunState): string => jsonText(reportJson(state)),
  html: toHtml,
  adr: toAdr,
  sarif: (state: RunState): string => jsonText(toSarif(state)),
  jsonl: (state: RunState): string => toJsonl(state.id, state.events),
}

const Export = fields({
  run: RunName,
  format: v.optional(v.picklist(Object.keys(FORMATS) as (keyof typeof FORMATS)[]), "md"),
  out: v.optional(text(4096)),
})

export const exportRun = action(Export, ({ run, format, out }, context) => {
  const state = readRun(context, run)
  const document = FORMATS[format](state)
  if (out === undefined) return { text: document }
  const path = resolve(context.project.directory, out)
  if (realPath(path).startsWith(realPath(logPath(context.project.root))))
    throw new Refusal("--out names the log itself. Choose another file.")
  try {
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, document)
  } catch (error) {
    throw new Refusal(`Cannot write ${out}: ${messageOf(error)}`)
  }
  return { text: `Wrote run ${state.id} to ${path}\n` }
})
