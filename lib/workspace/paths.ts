import { lstatSync, readdirSync, realpathSync } from "node:fs"
import nodePath, { basename, dirname, join } from "node:path"
import { memoised } from "../base/memoised.ts"
import { secretKindOf } from "./secret-files.ts"

type PlatformPath = typeof nodePath.win32

/** One of the user's OpenCode rules for reading or searching. The last that matches wins. */
export interface ReadRule {
  pattern: string
  effect: "allow" | "ask" | "deny"
}

/** Which paths models may see, by name alone. */
export interface PathPolicy {
  root: string
  directory: string
  rules: readonly ReadRule[]
  /** Absolute folders that hold this plugin's output. */
  hidden: readonly string[]
}

/** `path` relative to `folder` with forward slashes, or null if it lies outside. */
export function within(folder: string, path: string, paths: PlatformPath = nodePath): string | null {
  const parts = paths.relative(folder, path).split(paths.sep)
  return parts[0] === ".." || paths.isAbsolute(parts.join(paths.sep)) ? null : parts.join("/")
}

/** Follows symbolic links as far as the path exists. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path)
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path))
  }
}

/** The paths in a folder. One that is missing or closed has none. */
export function listFolder(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name))
  } catch {
    return []
  }
}

/** A copy checks every file of the project against every rule. */
const compile = memoised((pattern: string): RegExp[] => {
  const source = pattern
    .replaceAll("\\", "/")
    .replace(/[.+^${}()|[\]]/g, "\\$&")
    .replace(/\*+/g, ".*")
    .replaceAll("?", ".")
  return ["s", "is"].map((flags) => new RegExp(`^${source}$`, flags))
})

/** OpenCode's patterns: `*` also crosses folders. */
export function matchesWildcard(pattern: string, value: string, ignoreCase = false): boolean {
  return compile(pattern)[Number(ignoreCase)]?.test(value) === true
}

/** Why the absolute `path` is off limits, or undefined. */
export function pathFault(policy: PathPolicy, path: string, paths: PlatformPath = nodePath): string | undefined {
  const inside = within(policy.root, path, paths)
  if (inside === null) return "it is outside the project"
  // Windows opens `.ENV`, `.env.` and `.env::$DATA` as `.env`, and macOS the first of those.
  const names = inside.split("/").map((name) =>
    name
      .toLowerCase()
      .replace(/:.*$/s, "")
      .replace(/[. ]+$/, ""),
  )
  // Outside git the project may be the home folder, where OpenCode keeps its logins and sessions.
  if (
    names.some((name) => (secretKindOf(name) ?? "store") !== "store") ||
    `${names.join("/")}/`.includes(".local/share/opencode/")
  )
    return "it may hold secrets (.env files, keys and credentials are never sent)"
  if (names.includes(".git")) return "it is git's own data"
  if (names.includes(".moot")) return "it is the log of runs"
  if (policy.hidden.some((folder) => within(folder, path, paths) !== null)) return "it holds other models' work"

  // OpenCode matches against the path from the work tree, which is the file system's root outside git.
  const absolute = path.replaceAll(paths.sep, "/")
  const forms = [inside, within(policy.directory, path, paths) ?? inside, absolute, absolute.replace(/^(?:\w:)?\//, "")]
  const rule = policy.rules.findLast(({ pattern }) =>
    forms.some((form) => matchesWildcard(pattern, form, paths.sep === "\\")),
  )
  return rule && rule.effect !== "allow" ? `your OpenCode read rule "${rule.pattern}" says ${rule.effect}` : undefined
}

/** "a/b/c.ts" lies in "", "a/" and "a/b/". */
export function foldersAbove(paths: readonly string[]): string[] {
  const above = (path: string): string[] => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1))
  return [...new Set(paths.flatMap((path) => ["", ...above(path)]))]
}

/** All that is no folder, at any depth. No link is followed. */
export function listFilesUnder(folder: string): string[] {
  return listFolder(folder).flatMap((path) => (lstatSync(path).isDirectory() ? listFilesUnder(path) : path))
}
