import { chmodSync, lstatSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { homedir } from "node:os"
import { join, sep } from "node:path"
import * as v from "valibot"
import type { Env } from "../../base/process.ts"
import { readOutput, runProcess } from "../../base/process.ts"
import { Owner } from "../../log/events.ts"
import { isAlive, thisProcess } from "../../log/owner.ts"
import { listFolder, realPath } from "../paths.ts"

/* Where copies lie. Each folder has a note of its process, so that a later run can tell a leftover from one in use. */

/** A large copy takes seconds to delete, and the result should not wait for that. */
const REMOVAL_WAIT_MS = 300
/** Neither program follows a link. An overlay, or a seat, leaves folders that their owner may not enter. */
const REMOVE = ["/bin/sh", "-c", 'chmod -R u+rwX "$1"; rm -rf "$1"', "sh"]
const OWNER_FILE = "owner.json"
/** A folder without the note is being made, or its removal was cut short. */
const UNNOTED_MS = 60_000
const OwnerNote = v.pipe(v.string(), v.parseJson(), Owner)

/** Not the temporary folder, which is often held in memory. */
export function copiesFolder(env: Env): string {
  return join(env.XDG_CACHE_HOME || join(env.HOME || homedir(), ".cache"), "opencode-moot", "copies")
}

export function makeOwnFolder(env: Env): string {
  mkdirSync(copiesFolder(env), { recursive: true, mode: 0o700 })
  const folder = realPath(mkdtempSync(copiesFolder(env) + sep))
  writeFileSync(join(folder, OWNER_FILE), JSON.stringify(thisProcess()))
  return folder
}

/** The removal has a group of its own, so it goes on if this process ends first. */
export async function removeFolder(folder: string): Promise<void> {
  const removal = runProcess([...REMOVE, folder], { signal: new AbortController().signal }).catch(() => {})
  await Promise.race([removal, Bun.sleep(REMOVAL_WAIT_MS)])
}

async function isLeftover(folder: string): Promise<boolean> {
  const owner = v.safeParse(
    OwnerNote,
    await Bun.file(join(folder, OWNER_FILE))
      .text()
      .catch(() => ""),
  )
  if (owner.success) return !isAlive(owner.output)
  return Date.now() - (lstatSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0) > UNNOTED_MS
}

export async function removeLeftoverCopies(env: Env): Promise<void> {
  for (const folder of listFolder(copiesFolder(env))) if (await isLeftover(folder)) await removeFolder(folder)
}

/**
 * Removes a link or a file that stands where `place`, or a folder above it, has to be. No link is followed.
 * With `mayBeFile` a plain file at `place` itself stays.
 */
export function clearWayTo(folder: string, place: string, mayBeFile = false): void {
  let path = folder
  for (const name of place.split("/")) {
    path = join(path, name)
    const stat = lstatSync(path, { throwIfNoEntry: false })
    if (!stat || (mayBeFile && stat.isFile() && path === join(folder, place))) return
    if (stat.isDirectory()) chmodSync(path, stat.mode | 0o700)
    else rmSync(path)
  }
}

/** With the modes, and sharing the disk's blocks where the file system can. */
export async function copyFolder(from: string, to: string): Promise<void> {
  mkdirSync(to, { recursive: true })
  const sharing = process.platform === "darwin" ? "-c" : "--reflink=auto"
  await readOutput(["cp", "-RPp", sharing, `${from}/.`, to])
}
