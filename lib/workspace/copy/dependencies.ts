import { existsSync, lstatSync, readFileSync, statSync } from "node:fs"
import { basename, dirname, join, relative } from "node:path"
import { runProcess } from "../../base/process.ts"
import { pathsIn } from "../git.ts"
import type { Guard } from "../guard.ts"
import { holdsPrivateKey } from "../mask/private-keys.ts"
import { foldersAbove, listFolder, realPath, within } from "../paths.ts"
import { SECRET_FILES, secretKindOf } from "../secret-files.ts"

/* What a copy gets of the files that git ignores: installed dependencies, without any secret file among them. */

export interface Dependency {
  /** From the project's root. */
  place: string
  /** Where it really lies. */
  source: string
  kind: "node" | "python" | "vendor" | "build"
}

/** What earlier builds left here may hold the values of the user's variables, or stale code. */
const CACHES = [".cache", ".vite", ".vite-temp", ".tmp"]
const LITTER = /(?:^|\/)(?:__pycache__|\.DS_Store|\.\w+_cache)(?:\/|$)/

const ENVIRONMENT_PART = /^(?:bin|lib|lib64|include|share|etc|man|pyvenv\.cfg|CACHEDIR\.TAG|\.gitignore|\.lock)$/

/** `python -m venv .` also leaves its mark in a folder of the project's own files. */
function isVirtualEnvironment(path: string): boolean {
  if (!existsSync(join(path, "pyvenv.cfg"))) return false
  return (
    /(?:\b|_|v|virtual)env/i.test(basename(path)) ||
    listFolder(path).every((part) => ENVIRONMENT_PART.test(basename(part)))
  )
}

function classify(path: string): Dependency["kind"] | undefined {
  const name = basename(path)
  if (name === "node_modules") return "node"
  if (isVirtualEnvironment(path)) return "python"
  if (name === "target" && existsSync(join(dirname(path), "Cargo.toml"))) return "build"
  return name === "vendor" ? "vendor" : undefined
}

/** `leftOut` are the other ignored paths, whose names a seat may know. */
export async function findDependencies(guard: Guard): Promise<{ dependencies: Dependency[]; leftOut: string[] }> {
  const { root } = guard.project
  const dependencies: Dependency[] = []
  const leftOut: string[] = []
  // Not every project has told git to ignore its virtual environment.
  const environments = listFolder(root)
    .filter((path) => classify(path) === "python")
    .map((path) => `${basename(path)}/`)
  for (const entry of [...environments, ...(await guard.source.ignoredEntries())]) {
    const place = entry.replace(/\/$/, "")
    const source = realPath(join(root, place))
    const isInside = dependencies.some((other) => `${place}/`.startsWith(`${other.place}/`))
    if (isInside || guard.nameFault(join(root, entry)) || guard.nameFault(join(root, place, "any"))) continue
    // A link counts by what it leads to, so that no name can bring in just any folder.
    const kind = classify(source)
    if (kind && statSync(source, { throwIfNoEntry: false })?.isDirectory()) dependencies.push({ place, source, kind })
    else if (!LITTER.test(place)) leftOut.push(entry)
  }
  return { dependencies, leftOut }
}

/** Packages also have code and certificates under such names, as `process.env.js` and `cacert.pem`, and need them. */
export function holdsSecrets(path: string): boolean {
  const kind = secretKindOf(basename(path))
  const stat = lstatSync(path, { throwIfNoEntry: false })
  if (!kind || kind === "store" || !stat || stat.isSymbolicLink()) return false
  if (!stat.isFile()) return kind === "folder"
  if (kind !== "key") return !/\.(?:[cm]?[jt]sx?|py|rb|php|map)$/.test(path)
  const bytes = readFileSync(path)
  return bytes.includes(0) || holdsPrivateKey(bytes.toString("latin1"))
}

/** The paths in `source` that must be covered, from there. `shownAt` is where a command sees the folder. */
export async function findClosedPaths(guard: Guard, source: string, shownAt: string): Promise<string[]> {
  const names = [".git", ...Object.values(SECRET_FILES).flat()].flatMap((name) => ["-o", "-iname", name])
  const denied = guard.rules.filter(({ effect }) => effect !== "allow")
  const ruled = denied.flatMap(({ pattern }) => ["-o", "-path", `*${pattern}`])
  const { stdout } = await runProcess(["find", source, "(", "-type", "s", ...names, ...ruled, ")", "-print0"])
  const isDenied = (path: string): boolean =>
    !secretKindOf(basename(path)) && within(guard.project.root, path) !== null && guard.nameFault(path) !== undefined
  const closed = pathsIn(stdout.toString())
    .map((path) => relative(source, path))
    .filter((inner) => {
      const stat = lstatSync(join(source, inner), { throwIfNoEntry: false })
      if (!inner || !stat || stat.isSymbolicLink()) return false
      // Packages ship data under such names, but a build has copied the user's own.
      const isCopiedStore = basename(source) === "target" && secretKindOf(basename(inner)) === "store"
      return stat.isSocket() || isCopiedStore || holdsSecrets(join(source, inner)) || isDenied(join(shownAt, inner))
    })
  const caches = basename(source) === "node_modules" ? CACHES.filter((name) => existsSync(join(source, name))) : []
  const all = new Set([...closed, ...caches])
  return [...all].filter((inner) => !foldersAbove([inner]).some((above) => all.has(above.slice(0, -1))))
}
