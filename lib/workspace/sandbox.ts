import { readFileSync, realpathSync, statSync } from "node:fs"
import { basename, dirname, join, resolve } from "node:path"
import { LIMITS } from "../rules/limits.ts"
import type { FileGuard, ReadRule } from "../run/host.ts"
import { pathFault } from "./paths.ts"
import type { Project } from "./project.ts"

/** A header followed by key material. Code that only mentions the header is no key. */
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----[\s\S]{0,200}?[A-Za-z0-9+/]{40}|^PuTTY-User-Key-File-/

export function holdsPrivateKey(text: string): boolean {
  return PRIVATE_KEY.test(text)
}

/** Follows symbolic links as far as the path exists. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path)
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path))
  }
}

function contentFault(path: string): string | undefined {
  try {
    const stat = statSync(path)
    const isKey = stat.isFile() && stat.size <= LIMITS.reviewBytes && holdsPrivateKey(readFileSync(path, "latin1"))
    return isKey ? "it holds a private key" : undefined
  } catch {
    // What cannot be opened cannot leak, and the caller's own read gives the better message.
    return undefined
  }
}

/** The one check on every file that a model may see: by its real path, its given name and its content. */
export function guardFor(
  project: Project,
  rules: readonly ReadRule[],
  hiddenFolders: readonly string[] = [],
): FileGuard {
  const policy = { ...project, rules, hidden: hiddenFolders.map((folder) => realPath(resolve(project.root, folder))) }
  return (path) => {
    const named = resolve(project.directory, path)
    // `link/..` leads to one place as text and to another on disk. Tools differ in which they open, so both must pass.
    const reals = [realPath(named), realPath(/^(?:[/\\]|\w:)/.test(path) ? path : `${project.directory}/${path}`)]
    const byName = named.startsWith(project.root) ? [named] : []
    for (const candidate of new Set([...reals, ...byName])) {
      const fault = pathFault(policy, candidate) ?? contentFault(candidate)
      if (fault) return fault
    }
    return undefined
  }
}
