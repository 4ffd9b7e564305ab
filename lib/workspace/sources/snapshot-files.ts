import type { Located, OpenFiles } from "./open-files.ts"
import type { Scope } from "./scope.ts"
import type { TreeFiles } from "./tree-files.ts"
import { DEPENDENCY_FOLDER } from "./work-tree.ts"

/** A snapshot of the work tree or of the index. Git stores no installed dependency or submodule, so those come from disk. */
export class SnapshotFiles implements OpenFiles {
  constructor(
    private readonly stored: TreeFiles,
    private readonly disk: OpenFiles,
  ) {}

  #holderOf(place: string): OpenFiles {
    const isInstalled = DEPENDENCY_FOLDER.test(place) || this.stored.isInSubmodule(place)
    return isInstalled && !this.stored.locate(place).kind ? this.disk : this.stored
  }

  locate(given: string): Located {
    const stored = this.stored.locate(given)
    if (stored.kind) return stored
    // A dependency may be a link to the project's own code, of which the snapshot has the version that counts.
    const { place } = this.disk.locate(given)
    return this.#holderOf(place).locate(place)
  }

  findFault(given: string): Promise<string | undefined> {
    const { place } = this.locate(given)
    return this.#holderOf(place).findFault(place)
  }

  isShown(place: string): boolean {
    return this.#holderOf(place).isShown(place)
  }

  bytes(place: string): Buffer | null {
    return this.#holderOf(place).bytes(place)
  }

  list(scope: Scope): ReturnType<OpenFiles["list"]> {
    return this.#holderOf(scope.path).list(scope)
  }

  search(pattern: string, scope: Scope): ReturnType<OpenFiles["search"]> {
    return this.#holderOf(scope.path).search(pattern, scope)
  }
}
