import { readFileSync, statSync } from "node:fs"
import { findNodeAtLocation, getNodeValue, type ParseError, parseTree, printParseErrorCode, visit } from "jsonc-parser"
import { LIMITS } from "../base/limits.ts"
import { messageOf, Refusal } from "../base/refusal.ts"

export type Path = (string | number)[]

export interface JsoncFile {
  value: unknown
  /** `file:line` of the value at `path`, or of the nearest thing around it that the file has. */
  where(path: Path): string
}

/** The text of a settings file, or null if there is none. */
export function readSettingsText(file: string): string | null {
  try {
    const size = statSync(file, { throwIfNoEntry: false })?.size
    if (size === undefined) return null
    if (size > LIMITS.settingsBytes) throw new Error(`larger than the limit of ${LIMITS.settingsBytes / 1024} KiB`)
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file))
  } catch (error) {
    throw new Refusal(`${file}: cannot be read as UTF-8 settings: ${messageOf(error)}`)
  }
}

export function parseJsonc(file: string, source: string): JsoncFile {
  const at = (offset: number): string => `${file}:${source.slice(0, offset).split("\n").length}`
  const errors: ParseError[] = []
  let depth = 0
  const enter = (offset: number): void => {
    if (++depth > LIMITS.nesting)
      throw new Refusal(`${at(offset)}: nested deeper than the limit of ${LIMITS.nesting} levels`)
  }
  const leave = (): void => void depth--
  visit(source, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave })
  const tree = parseTree(source, errors, { allowTrailingComma: true, allowEmptyContent: true })
  const [error] = errors
  if (error) {
    const words = printParseErrorCode(error.error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase()
    throw new Refusal(`${at(error.offset)}: not valid JSON: ${words}`)
  }
  const where = (path: Path): string => {
    const node = tree && findNodeAtLocation(tree, path)
    return node || path.length === 0 ? at(node?.offset ?? 0) : where(path.slice(0, -1))
  }
  return { value: tree ? getNodeValue(tree) : {}, where }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value)
}

export function valueAt(value: unknown, path: Readonly<Path>): unknown {
  return path.reduce<unknown>((inner, key) => (isRecord(inner) ? inner[key] : undefined), value)
}
