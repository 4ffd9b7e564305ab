import { existsSync, readFileSync, statSync } from "node:fs"
import { join, resolve } from "node:path"
import type { Attachment } from "../log/inputs.ts"
import { LIMITS } from "../rules/limits.ts"
import { messageOf, Refusal } from "../rules/refusal.ts"
import type { FileGuard } from "../run/host.ts"
import { within } from "./paths.ts"
import type { Project } from "./project.ts"
import { realPath } from "./sandbox.ts"

/** The text of UTF-8 bytes, the same however the editor ends its lines. Null for anything else. */
export function asText(bytes: Uint8Array): string | null {
  try {
    return bytes.includes(0) ? null : new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n")
  } catch {
    return null
  }
}

function readOne(project: Project, guard: FileGuard, path: string): Attachment & { bytes: number } {
  const fault = guard(path)
  if (fault) throw new Error(fault)
  const real = realPath(resolve(project.directory, path))
  const stat = statSync(real, { throwIfNoEntry: false })
  if (!stat?.isFile()) throw new Error(stat ? "it is not a regular file" : "there is no such file")
  if (stat.size > LIMITS.fileBytes) {
    throw new Error(`it has ${stat.size} bytes, and the limit is ${LIMITS.fileBytes / 1024} KiB a file`)
  }
  const text = asText(readFileSync(real))
  if (text === null) throw new Error("it is not UTF-8 text, and only text can be attached")
  return { path: within(project.root, real) ?? path, text, bytes: stat.size }
}

export function readAttachments(project: Project, guard: FileGuard, paths: readonly string[]): Attachment[] {
  const files = new Map<string, Attachment>()
  let total = 0
  for (const given of paths) {
    try {
      const { path, text, bytes } = readOne(project, guard, given)
      if (files.has(path)) continue
      files.set(path, { path, text })
      total += bytes
      if (files.size > LIMITS.files) throw new Error(`the limit is ${LIMITS.files} files`)
      if (total > LIMITS.allFileBytes)
        throw new Error(`it takes the files past the limit of ${LIMITS.allFileBytes / 2 ** 20} MiB together`)
    } catch (error) {
      throw new Refusal(`Cannot attach ${given}: ${messageOf(error)}.`)
    }
  }
  return [...files.values()]
}

/** The project's instructions for agents, found as OpenCode finds them. Files that the guard refuses are left out. */
export function readInstructions(project: Project, guard: FileGuard, globs: readonly string[]): string {
  const named = (name: string): string[] => project.folders.map((folder) => join(folder, name)).filter(existsSync)
  const standard = [named("AGENTS.md"), named("CLAUDE.md")].find((found) => found.length > 0) ?? []
  const added = globs
    .map((glob) => within(project.root, resolve(project.root, glob)))
    .flatMap((glob) =>
      glob ? [...new Bun.Glob(glob).scanSync({ cwd: project.root, absolute: true, dot: true })].sort() : [],
    )
  return [...new Set([...standard, ...added])]
    .flatMap((path) => {
      try {
        return [readOne(project, guard, path).text.trim()]
      } catch {
        return []
      }
    })
    .join("\n\n")
}
