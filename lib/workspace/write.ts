import { chmodSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import { messageOf, Refusal } from "../base/refusal.ts"
import { realPath } from "./paths.ts"

/** Replaces files by renaming, once all their new texts are on disk: a failure leaves every one as it was. */
export function replaceFiles(files: readonly (readonly [path: string, text: string | Buffer])[]): void {
  const real = files.map(([path, text]) => ({ path: realPath(path), text }))
  const staged = real.map((file) => ({ ...file, draft: `${file.path}.${process.pid}.tmp` }))
  const written: string[] = []
  try {
    for (const { path, text, draft } of staged) {
      mkdirSync(dirname(path), { recursive: true })
      written.push(draft)
      const mode = statSync(path, { throwIfNoEntry: false })?.mode
      writeFileSync(draft, text, { mode: mode ?? 0o666, flush: true })
      // The umask has taken its bits off.
      if (mode) chmodSync(draft, mode)
    }
    for (const { path, draft } of staged) renameSync(draft, path)
  } catch (error) {
    for (const draft of written) rmSync(draft, { force: true })
    throw new Refusal(`Nothing was changed: ${messageOf(error)}`)
  }
}
