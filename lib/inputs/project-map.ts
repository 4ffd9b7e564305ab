import { Refusal } from "../base/refusal.ts"
import type { Workspace } from "../workspace/workspace.ts"

/* A short list of the project's files, which saves a seat the steps of finding its way. */

/** With its tags the map stays under 2 kB. */
const MAP_BYTES = 1900
/** A folder with more entries stays closed, and the top one is cut to this many. */
const MOST_ENTRIES = 60

/** A file, or a folder whose path ends in a slash. */
interface Entry {
  path: string
  files: string[]
}

const isFolder = ({ path }: Entry): boolean => path.endsWith("/")
const lineOf = (entry: Entry): string => (isFolder(entry) ? `${entry.path} (${entry.files.length})` : entry.path)
const sizeOf = (entries: readonly Entry[]): number => Buffer.byteLength(entries.map(lineOf).join("\n"))

function entriesIn({ path, files }: Entry): Entry[] {
  const entryOf = (file: string): string => file.slice(0, file.indexOf("/", path.length) + 1 || undefined)
  return [...Map.groupBy(files, entryOf)].map(([name, inside]) => ({ path: name, files: inside }))
}

/** Opens folders, the shallow ones first, for as long as they fit. One that stays closed shows its number of files. */
function drawMap(files: string[], isShown: (file: string) => boolean): string {
  const hasShown = (entry: Entry): boolean => entry.files.some(isShown)
  const top = entriesIn({ path: "", files }).sort((a, b) => Number(isFolder(b)) - Number(isFolder(a)))
  let shown = [...top.values().filter(hasShown).take(MOST_ENTRIES)]
  while (sizeOf(shown) > MAP_BYTES - 20) shown.pop()
  const isCut = top.some((entry) => !shown.includes(entry) && hasShown(entry))
  const queue = shown.filter((entry) => isFolder(entry) && !entry.path.startsWith("."))
  for (const folder of queue) {
    // Git lists another repository as a folder with nothing in it.
    if (folder.files.includes(folder.path)) continue
    const inside = entriesIn(folder)
    const rest = shown.filter((entry) => entry !== folder)
    if (inside.length > MOST_ENTRIES || sizeOf([...rest, ...inside]) > MAP_BYTES - 20) continue
    const opened = inside.filter(hasShown)
    shown = [...rest, ...opened]
    queue.push(...opened.filter(isFolder))
  }
  return [...shown.map(lineOf).sort(), ...(isCut ? ["(and more)"] : [])].join("\n")
}

/** Without git, or where the user's rules forbid listing files, there is no map. */
export async function mapProject(workspace: Workspace): Promise<string> {
  const { files } = workspace
  try {
    workspace.refuseByRule("glob", "**")
    return drawMap(await files.list({ path: "", globs: [] }), (file) => files.isShown(file))
  } catch (error) {
    if (error instanceof Refusal) return ""
    throw error
  }
}
