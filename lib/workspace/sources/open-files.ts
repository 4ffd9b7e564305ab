import { existsSync, readFileSync, statSync } from "node:fs"
import { join, resolve } from "node:path"
import type { Guard } from "../guard.ts"
import { within } from "../paths.ts"
import type { WorkTree } from "./work-tree.ts"

export interface Located {
  /** From the project's root. */
  place: string
  kind: "file" | "folder" | null
}

/** A source of files with the guard before it: all that the seats' tools can reach. */
export interface OpenFiles extends Pick<WorkTree, "list" | "search"> {
  /** What a seat means by a path. It knows paths from the root, and the user may have named others. */
  locate(given: string): Located
  /** Why a path is refused, if it is. */
  findFault(given: string): Promise<string | undefined>
  /** Whether a listed file may be named in a result. */
  isShown(place: string): boolean
  bytes(place: string): Buffer | null
}

export class WorkTreeFiles implements OpenFiles {
  readonly list: OpenFiles["list"]
  readonly search: OpenFiles["search"]

  constructor(private readonly guard: Guard) {
    this.list = guard.source.list.bind(guard.source)
    this.search = guard.source.search.bind(guard.source)
  }

  #absolute(given: string): string {
    const { root, directory } = this.guard.project
    const isThere = (path: string): boolean => within(root, path) !== null && existsSync(path)
    return [resolve(root, given), resolve(directory, given)].find(isThere) ?? resolve(root, given)
  }

  locate(given: string): Located {
    const path = this.#absolute(given)
    const kind = existsSync(path) ? (statSync(path).isDirectory() ? "folder" : "file") : null
    return { place: this.guard.placeOf(path), kind }
  }

  async findFault(given: string): Promise<string | undefined> {
    const path = this.#absolute(given)
    return (await this.guard.closed([path])).get(path)
  }

  isShown(place: string): boolean {
    const path = join(this.guard.project.root, place)
    return existsSync(path) && !this.guard.fault(path)
  }

  bytes(place: string): Buffer | null {
    const path = join(this.guard.project.root, place)
    return statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path) : null
  }
}
