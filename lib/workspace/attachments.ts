import { readFileSync, statSync } from "node:fs"
import { resolve } from "node:path"
import { LIMITS } from "../base/limits.ts"
import { messageOf, Refusal } from "../base/refusal.ts"
import type { Attachment } from "../log/input.ts"
import type { Guard } from "./guard.ts"
import { realPath, within } from "./paths.ts"

/** The text of UTF-8 bytes, the same however the editor ends its lines. Null for anything else. */
export function asText(bytes: Uint8Array): string | null {
  try {
    return bytes.includes(0) ? null : new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n")
  } catch {
    return null
  }
}

function readOne(guard: Guard, path: string): Attachment & { bytes: number } {
  const { project } = guard
  const fault = guard.fault(path)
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

export function readAttachments(guard: Guard, paths: readonly string[]): Attachment[] {
  const files = new Map<string, Attachment>()
  let total = 0
  for (const given of paths) {
    try {
      const { path, text, bytes } = readOne(guard, given)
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
