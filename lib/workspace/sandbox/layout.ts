import { existsSync, statSync } from "node:fs"
import { delimiter, join, resolve } from "node:path"
import pLimit from "p-limit"
import type { Env } from "../../base/process.ts"
import { Refusal } from "../../base/refusal.ts"
import { findClosedPaths, findDependencies, holdsSecrets } from "../copy/dependencies.ts"
import type { Guard } from "../guard.ts"
import { listFolder, realPath, within } from "../paths.ts"
import type { Layout } from "./backend.ts"
import { findToolchain } from "./toolchain.ts"

/* What a command sees besides the project's own files. It is the same for every state that one run works on. */

export interface Surroundings extends Omit<Layout, "base"> {
  /** The ignored paths that a copy lacks. */
  leftOut: string[]
}

export interface Showing {
  /** `sandbox.paths`. A relative one is in the project. */
  paths: readonly string[]
  /** Leaves out all that was built from today's code. */
  isPast: boolean
}

const SEARCHES_AT_ONCE = 4

export function resolveShown(root: string, home: string, { paths, isPast }: Showing): string[] {
  return paths.flatMap((given) => {
    const path = resolve(root, given.replace(/^~(?=\/|$)/, home))
    if (within(realPath(path), home) !== null || within(realPath(path), root) !== null)
      throw new Refusal(
        `sandbox.paths names ${given}, which holds your home folder or the whole project. Name a folder inside it.`,
      )
    // A repository must not choose, with a link, what such a path shows.
    const isWanted = within(root, path) === null || (!isPast && realPath(path) === path)
    return isWanted && existsSync(path) ? [path] : []
  })
}

export async function findSurroundings(guard: Guard, env: Env, showing: Showing): Promise<Surroundings> {
  const { root } = guard.project
  const found = await findDependencies(guard)
  const dependencies = found.dependencies.filter(({ kind }) => kind !== "build" || !showing.isPast)
  const environments = dependencies.filter(({ kind }) => kind === "python")
  const toolchain = findToolchain(
    env,
    root,
    environments.map(({ source }) => source),
  )
  const home = toolchain.env.HOME ?? ""
  const named = resolveShown(root, home, showing)

  const searched = [
    ...dependencies.map(({ place, source }) => [source, join(root, place)] as const),
    ...named.map((path) => [realPath(path), path] as const),
  ]
  const describe = (source: string, path: string): Layout["closed"][number] => ({
    path,
    isFolder: statSync(source).isDirectory(),
  })
  const inSearched = await pLimit(SEARCHES_AT_ONCE).map(searched, async ([source, shownAt]) =>
    (await findClosedPaths(guard, source, shownAt)).map((inner) => describe(join(source, inner), join(shownAt, inner))),
  )
  // People keep a script's `.env` beside it in `~/bin`.
  const onPath = toolchain.paths
    .filter((path) => realPath(path) === path)
    .flatMap(listFolder)
    .filter(holdsSecrets)
  const system = ["/usr/local/etc", "/usr/etc"].filter((path) => existsSync(path))

  const goCache = env.GOCACHE || join(env.XDG_CACHE_HOME || join(home, ".cache"), "go-build")
  const usesGoCache =
    !showing.isPast && existsSync(goCache) && ["go.mod", "go.work"].some((name) => existsSync(join(root, name)))
  const ownPrograms = [
    ...environments.filter(({ place }) => !place.includes("/")).map(({ place }) => `${place}/bin`),
    "node_modules/.bin",
  ]
  const PATH = [...ownPrograms.map((place) => join(root, place)), toolchain.env.PATH].join(delimiter)
  return {
    root,
    dependencies,
    goCache: usesGoCache ? goCache : undefined,
    shown: [...toolchain.paths, ...named],
    closed: [...inSearched.flat(), ...[...onPath, ...system].map((path) => describe(path, path))],
    env: { ...toolchain.env, PATH },
    leftOut: found.leftOut.filter((entry) => !named.some((path) => within(path, join(root, entry)) !== null)),
  }
}
