import { mkdirSync, readdirSync, realpathSync } from "node:fs"
import { dirname, join, sep } from "node:path"
import type { Project } from "../../base/project.ts"
import { readSettingsText } from "../../config/jsonc.ts"
import { findGitPath } from "../../workspace/git.ts"
import { replaceFiles } from "../../workspace/write.ts"
import type { SeatTurn } from "./seat.ts"

/*
 * OpenCode takes a git snapshot around every step of a session, which in a large repository costs more than all else,
 * and on OpenCode 1 holds up the user's own chat. Seats write nothing, so they sit in a folder that has snapshots off.
 * OpenCode starts another instance for that folder, with another copy of this plugin.
 */

const FOLDER = join(".moot", "seats")
/** About 3,000 files. From here on, one batch of turns saves what the instance's start costs. */
const LARGE_INDEX_BYTES = 300_000

const SEATS = Symbol.for("opencode-moot.seats")
const shared: typeof globalThis & { [SEATS]?: Map<string, Map<string, SeatTurn>> } = globalThis

export function isSeatsFolder(directory: string): boolean {
  return directory.endsWith(sep + FOLDER)
}

/** The turns under way, by session. The copy of the plugin in the seats' folder gets the same ones. */
export function findSharedSeats(directory: string): Map<string, SeatTurn> {
  const own = isSeatsFolder(directory) ? dirname(dirname(directory)) : directory
  shared[SEATS] ??= new Map()
  const seats = shared[SEATS].get(own) ?? new Map()
  shared[SEATS].set(own, seats)
  return seats
}

/** It lies under OpenCode's own folder, so it has the same providers. Null where it cannot be made. */
export function makeSeatsFolder(directory: string): string | null {
  const folder = join(directory, FOLDER)
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    // Whatever else is there came with the repository, and would run in that instance.
    if (realpathSync.native(folder) !== folder || readdirSync(folder).some((name) => !(name in FILES))) return null
    for (const [name, text] of Object.entries(FILES))
      if (readSettingsText(join(folder, name)) !== text) replaceFiles([[join(folder, name), text]])
    return folder
  } catch {
    return null
  }
}

const FILES = {
  ".gitignore": "*\n",
  "opencode.json": `${JSON.stringify({ $schema: "https://opencode.ai/config.json", snapshot: false, lsp: false, formatter: false })}\n`,
}

export async function isLargeRepository({ root }: Project): Promise<boolean> {
  return Bun.file(await findGitPath(root, "index").catch(() => root)).size > LARGE_INDEX_BYTES
}
