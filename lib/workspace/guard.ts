import { readFileSync, statSync } from "node:fs"
import { resolve } from "node:path"
import { LIMITS } from "../base/limits.ts"
import type { Project } from "../base/project.ts"
import { holdsPrivateKey } from "./mask/private-keys.ts"
import { type PathPolicy, pathFault, type ReadRule, realPath, within } from "./paths.ts"
import { WorkTree } from "./sources/work-tree.ts"

const IGNORED = "git ignores it, so only the user can attach it"

export function findContentFault(size: number, read: () => Buffer): string | undefined {
  if (size > LIMITS.reviewBytes) return `it is over the limit of ${LIMITS.reviewBytes / 2 ** 20} MiB`
  return holdsPrivateKey(read().toString("latin1")) ? "it holds a private key" : undefined
}

function findFaultOnDisk(path: string): string | undefined {
  try {
    const stat = statSync(path)
    return stat.isFile() ? findContentFault(stat.size, () => readFileSync(path)) : undefined
  } catch {
    // What cannot be opened cannot leak, and the caller's own read gives the better message.
    return undefined
  }
}

/** The one check on every file that a model may see. Relative paths start at the project's `directory`. */
export class Guard {
  readonly #policy: PathPolicy

  constructor(
    readonly project: Project,
    readonly rules: readonly ReadRule[],
    hiddenFolders: readonly string[] = [],
    readonly source = new WorkTree(project.root),
  ) {
    this.#policy = { ...project, rules, hidden: hiddenFolders.map((folder) => realPath(resolve(project.root, folder))) }
  }

  /** Why a path is refused by its name alone. A diff shows no link's target, and masks a key. */
  nameFault(path: string): string | undefined {
    return pathFault(this.#policy, resolve(this.project.directory, path))
  }

  /** Why a file is refused even to a user who names it: by its name, its real path or its content. */
  fault(path: string): string | undefined {
    const named = resolve(this.project.directory, path)
    const real = realPath(named)
    // An absolute path may reach the project through a link, as /tmp does on macOS.
    const isNamedInside = within(this.project.root, named) !== null
    return (
      pathFault(this.#policy, real) ??
      (isNamedInside ? pathFault(this.#policy, named) : undefined) ??
      findFaultOnDisk(real)
    )
  }

  /** Those of `paths` that a model may not ask for, each with the reason. What git ignores is closed to it too. */
  async closed(paths: readonly string[]): Promise<Map<string, string>> {
    const faults = new Map(paths.map((path) => [path, this.fault(path)]))
    const excluded = await this.source.excluded(
      paths.filter((path) => !faults.get(path)).map((path) => this.placeOf(path)),
    )
    return new Map(
      [...faults].flatMap(([path, fault]): [string, string][] => {
        const reason = fault ?? (excluded.has(this.placeOf(path)) ? IGNORED : undefined)
        return reason ? [[path, reason]] : []
      }),
    )
  }

  /** Where a path really leads, from the project's root. */
  placeOf(path: string): string {
    return within(this.project.root, realPath(resolve(this.project.directory, path))) ?? path
  }
}
