import { chmodSync, mkdirSync, renameSync, rmdirSync, rmSync, statSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { messageOf, Refusal } from "../base/refusal.ts"
import type { Guard } from "./guard.ts"
import { listFilesUnder, listFolder, realPath } from "./paths.ts"
import { statOf } from "./snapshot.ts"
import type { FileContent } from "./sources/edited-files.ts"

/** Null deletes the file. */
type Replacement = readonly [path: string, content: string | FileContent | null]

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true

function writeDraft(path: string, draft: string, content: string | FileContent): void {
  const { bytes, isExecutable } = typeof content === "string" ? { bytes: content, isExecutable: undefined } : content
  const old = isFolder(path) ? undefined : statSync(path, { throwIfNoEntry: false })?.mode
  writeFileSync(draft, bytes, { mode: old ?? 0o666, flush: true })
  // The umask has taken its bits off.
  const mode = old ?? statSync(draft).mode
  const mayRead = mode & 0o444
  chmodSync(draft, isExecutable === undefined ? mode : (mode & ~0o111) | (isExecutable ? mayRead >> 2 : 0))
}

/** Replaces files by renaming, once all their new texts are on disk: a failure leaves every one as it was. */
export function replaceFiles(files: readonly Replacement[]): void {
  const staged = files.map(([given, content]) => {
    const path = realPath(given)
    return { path, content, draft: `${path}.${process.pid}.tmp` }
  })
  try {
    using undo = new DisposableStack()
    for (const { path, content, draft } of staged) {
      if (content === null) {
        renameSync(path, draft)
        undo.defer(() => renameSync(draft, path))
        continue
      }
      const isDeleted = (inner: string): boolean =>
        staged.some((other) => other.content === null && other.draft === inner)
      if (isFolder(path) && !listFilesUnder(path).every(isDeleted)) throw new Error(`${path} is a folder.`)
      const madeFolder = mkdirSync(dirname(path), { recursive: true })
      undo.defer(() => rmSync(madeFolder ?? draft, { force: true, recursive: true }))
      writeDraft(path, draft, content)
    }
    undo.move()
  } catch (error) {
    throw new Refusal(`Nothing was changed: ${messageOf(error)}`)
  }
  for (const { path, content, draft } of staged) {
    if (content === null) rmSync(draft, { force: true })
    else if (isFolder(path)) rmSync(path, { recursive: true })
    if (content !== null) renameSync(draft, path)
  }
}

/** Writes a model's patch into the user's files, all or nothing. Places are from the project's root. */
export async function patchProject(guard: Guard, files: readonly [place: string, FileContent | null][]): Promise<void> {
  const { root } = guard.project
  const closed = await guard.closed(files.map(([place]) => join(root, place)))
  for (const [place] of files) {
    const path = join(root, place)
    const fault = realPath(path) === path ? closed.get(path) : "it is a link"
    if (fault) throw new Refusal(`${place} cannot be patched: ${fault}. Nothing was changed.`)
  }
  replaceFiles(files.map(([place, content]) => [join(root, place), content]))
  for (const [place] of files)
    for (let folder = dirname(place); folder !== "." && isEmptyFolder(join(root, folder)); folder = dirname(folder))
      rmdirSync(join(root, folder))
}

function isEmptyFolder(path: string): boolean {
  return statOf(path)?.isDirectory() === true && listFolder(path).length === 0
}
