import { readFileSync, statSync } from "node:fs"
import { resolve } from "node:path"
import { LIMITS } from "../base/limits.ts"
import { messageOf, Refusal } from "../base/refusal.ts"
import type { Guard } from "./guard.ts"

/** The text of UTF-8 bytes, the same however the editor ends its lines. Null for anything else. */
export function asText(bytes: Uint8Array): string | null {
  try {
    return bytes.includes(0) ? null : new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n")
  } catch {
    return null
  }
}

export function refuseOver(size: number, limit: number): void {
  if (size > limit) throw new Refusal(`it has ${size} bytes, and the limit is ${limit / 1024} KiB a file`)
}

export function textIn(bytes: Uint8Array): string {
  const text = asText(bytes)
  if (text === null) throw new Refusal("it is not UTF-8 text")
  return text
}

/** Throws the reason why a file cannot be had. */
export function readGuarded(guard: Guard, path: string, limit: number = LIMITS.fileBytes): Buffer {
  const fault = guard.fault(path)
  if (fault) throw new Refusal(fault)
  const real = resolve(guard.project.directory, path)
  const stat = statSync(real, { throwIfNoEntry: false })
  if (!stat?.isFile()) throw new Refusal(stat ? "it is not a regular file" : "there is no such file")
  refuseOver(stat.size, limit)
  return readFileSync(real)
}

export function readText(guard: Guard, path: string): string {
  try {
    return textIn(readGuarded(guard, path))
  } catch (error) {
    throw new Refusal(`Cannot read ${path}: ${messageOf(error)}.`)
  }
}
