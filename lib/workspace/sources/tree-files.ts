import { join, resolve } from "node:path"
import { LIMITS } from "../../base/limits.ts"
import { memoised, once } from "../../base/memoised.ts"
import { Refusal } from "../../base/refusal.ts"
import { blobAt, git, pathsIn } from "../git.ts"
import { findContentFault, type Guard } from "../guard.ts"
import { within } from "../paths.ts"
import { type Found, inEitherSyntax, isCutShort, MAY_HOLD_KEY, matchesIn, SEARCH_OPTIONS } from "./grep.ts"
import type { Located, OpenFiles } from "./open-files.ts"
import { findMissingObjects } from "./partial-clone.ts"
import { inScope, pathspecsOf, type Scope } from "./scope.ts"

/** "100644 blob <id>\t<path>". A submodule is a "commit". */
const TREE_ENTRY = /\d+ (blob|commit) (\w+)\t([^\0]+)\0/g
/** More than a search's result can show, and few enough for one command line. */
const MOST_MATCHED_FILES = 120
/** One search must not download all of a large partial clone. */
const MOST_FETCHED_FILES = 2000

/** The files of a commit or a tree, as git has stored them. Nothing is checked out, and the disk is not read. */
export class TreeFiles implements OpenFiles {
  readonly #ids = new Map<string, string>()
  readonly #folders = new Set([""])
  readonly #submodules: string[] = []
  readonly #findMissing = once(() => findMissingObjects(this.guard.project.root, ["--no-walk", this.tree]))

  private constructor(
    private readonly guard: Guard,
    private readonly tree: string,
    listing: string,
  ) {
    for (const [, type, id = "", path = ""] of listing.matchAll(TREE_ENTRY)) {
      if (type === "commit") this.#submodules.push(path)
      else this.#ids.set(path, id)
      for (let end = path.indexOf("/"); end > 0; end = path.indexOf("/", end + 1)) this.#folders.add(path.slice(0, end))
    }
  }

  static async of(guard: Guard, tree: string): Promise<TreeFiles> {
    // Asking for sizes would make a partial clone fetch every file.
    return new TreeFiles(guard, tree, await git(guard.project.root, ["ls-tree", "-r", "-z", "--end-of-options", tree]))
  }

  isInSubmodule(place: string): boolean {
    return this.#submodules.some((folder) => `${place}/`.startsWith(`${folder}/`))
  }

  locate(given: string): Located {
    const { root, directory } = this.guard.project
    const located = (folder: string): Located => {
      const place = within(root, resolve(folder, given)) ?? resolve(folder, given)
      return { place, kind: this.#ids.has(place) ? "file" : this.#folders.has(place) ? "folder" : null }
    }
    return [located(root), located(directory)].find(({ kind }) => kind) ?? located(root)
  }

  async findFault(given: string): Promise<string | undefined> {
    const { place, kind } = this.locate(given)
    const byName = this.guard.nameFault(resolve(this.guard.project.root, place))
    return byName ?? (kind === "file" ? this.#findContentFault(place) : undefined)
  }

  readonly #findContentFault = memoised((place: string): string | undefined => {
    const bytes = blobAt(this.guard.project.root, this.tree, place, LIMITS.reviewBytes + 1)
    return findContentFault(bytes.length, () => bytes)
  })

  isShown(place: string): boolean {
    return !this.guard.nameFault(join(this.guard.project.root, place))
  }

  bytes(place: string): Buffer | null {
    return this.#ids.has(place) ? blobAt(this.guard.project.root, this.tree, place) : null
  }

  async list(scope: Scope): Promise<string[]> {
    return inScope([...this.#ids.keys()], scope).sort()
  }

  async #fetchMissing(scope: Scope): Promise<void> {
    const missing = await this.#findMissing()
    if (missing.ids.size === 0) return
    const wanted = (await this.list(scope))
      .flatMap((path) => this.#ids.get(path) ?? [])
      .filter((id) => missing.ids.has(id))
    if (wanted.length > MOST_FETCHED_FILES)
      throw new Refusal(`This partial clone lacks ${wanted.length} of those files. Narrow the path.`)
    await missing.fetch(wanted)
  }

  async search(pattern: string, scope: Scope): Promise<Found> {
    await this.#fetchMissing(scope)
    const { path, globs, signal } = scope
    const { root } = this.guard.project
    const run = (args: string[], pathspecs: string[]): Promise<string> =>
      git(root, [...args, this.tree, "--", ...pathspecs], { ...SEARCH_OPTIONS, signal, globs: true })
    const placeOf = (name: string): string => name.slice(this.tree.length + 1)
    const output = await inEitherSyntax(pattern, (args) => run(args, pathspecsOf(path, globs)))
    const found = matchesIn(output).map((match) => ({ ...match, path: placeOf(match.path) }))

    const matched = new Set(found.map((match) => match.path)).values()
    const shown = [...matched.filter((file) => this.isShown(file)).take(MOST_MATCHED_FILES + 1)]
    const files = shown.slice(0, MOST_MATCHED_FILES)
    const literally = files.flatMap((file) => pathspecsOf(file, []))
    const withKeys = files.length ? pathsIn(await run(MAY_HOLD_KEY, literally)).map(placeOf) : []
    const open = new Set(files.filter((file) => !withKeys.includes(file) || !this.#findContentFault(file)))
    return {
      matches: found.filter((match) => open.has(match.path)),
      isCut: isCutShort(output) || files.length < shown.length,
    }
  }
}
