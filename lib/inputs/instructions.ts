import { existsSync, lstatSync } from "node:fs"
import { join, resolve } from "node:path"
import { readText } from "../workspace/file-text.ts"
import { storedAmong, textAt } from "../workspace/git.ts"
import type { Guard } from "../workspace/guard.ts"
import { within } from "../workspace/paths.ts"

/** A change under review: the commit that it starts from, and the paths that it touches. */
export interface ReviewedChange {
  from: string
  touched: ReadonlySet<string>
  /** For a review of commits: the commit to read every such file in, whatever the work tree has. */
  at: string | null
}

/** One file's text. A change cannot instruct its own reviewers, so a file that it touches is read as it was before. */
async function instructionsIn(guard: Guard, path: string, change: ReviewedChange | undefined): Promise<string | null> {
  const { root } = guard.project
  const file = join(root, path)
  try {
    if (change?.at) return guard.nameFault(file) ? null : await textAt(root, change.at, path)
    const isLink = lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()
    if (guard.fault(file) || (isLink && (await guard.closed([file])).size)) return null
    const isTouched = change && (change.touched.has(path) || change.touched.has(guard.placeOf(file)))
    if (isTouched) return await textAt(root, change.from, path)
    return existsSync(file) ? readText(guard, file) : null
  } catch {
    return null
  }
}

/** The text of each of these files that there is. */
export async function instructionsAt(
  guard: Guard,
  paths: readonly string[],
  change?: ReviewedChange,
): Promise<Map<string, string>> {
  const stored = change?.at && paths.length > 1 ? await storedAmong(guard.project.root, change.at, paths) : paths
  const texts = await Promise.all(stored.map((path) => instructionsIn(guard, path, change)))
  const tidied = stored.map((path, index) => [path, texts[index]?.replace(/\r\n?/g, "\n").trim() ?? ""] as const)
  return new Map(tidied.filter(([, text]) => text))
}

/** The project's instructions for agents, found as OpenCode finds them. Files that the guard refuses are left out. */
export async function readInstructions(
  guard: Guard,
  globs: readonly string[],
  change?: ReviewedChange,
): Promise<string> {
  const { root, folders } = guard.project
  const read = async (paths: readonly string[]): Promise<string[]> => [
    ...(await instructionsAt(guard, paths, change)).values(),
  ]
  const named = (name: string): string[] => folders.map((folder) => within(root, join(folder, name)) ?? name)
  const matching = (given: string): string[] => {
    const inside = within(root, resolve(root, given))
    if (!inside) return []
    const glob = new Bun.Glob(inside)
    const touched = [...(change?.touched ?? [])].filter((path) => glob.match(path))
    return [...glob.scanSync({ cwd: root, dot: true }), ...touched].sort()
  }
  const agents = await read(named("AGENTS.md"))
  const standard = agents.length ? agents : await read(named("CLAUDE.md"))
  return [...new Set([...standard, ...(await read([...new Set(globs.flatMap(matching))]))])].join("\n\n")
}
