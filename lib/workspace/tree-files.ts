import { join, resolve } from "node:path"
import { LIMITS } from "../base/limits.ts"
import { blobAt, git, pathsIn } from "./git.ts"
import type { Match } from "./grep.ts"
import { inEitherSyntax, isCutShort, matchesIn, SEARCH_OPTIONS } from "./grep.ts"
import type { Guard } from "./guard.ts"
import { holdsPrivateKey } from "./mask/credentials.ts"
import type { Located, OpenFiles } from "./open-files.ts"
import { within } from "./paths.ts"
import { inScope, pathspecsOf, type Scope } from "./scope.ts"

/** "100644 blob <id>  <size>\t<path>". */
const TREE_ENTRY = /\d+ blob \w+ +(\d+)\t([^\0]+)\0/g
const MAY_HOLD_KEY = ["grep", "-l", "-z", "--no-color", "-F", "-e", "PRIVATE KEY", "-e", "PuTTY-User-Key-File"]
/** More than a search's result can show, and few enough for one command line. */
const MOST_MATCHED_FILES = 120

/** The files of a commit or of the index, as git has stored them. Nothing is checked out, and the disk is not read. */
export class TreeFiles implements OpenFiles {
  readonly #folders = new Set([""])
  readonly #keyFiles = new Map<string, boolean>()

  private constructor(
    private readonly guard: Guard,
    private readonly tree: string,
    private readonly sizes: ReadonlyMap<string, number>,
  ) {
    for (const path of sizes.keys())
      for (let end = path.indexOf("/"); end > 0; end = path.indexOf("/", end + 1)) this.#folders.add(path.slice(0, end))
  }

  static async of(guard: Guard, tree: string): Promise<TreeFiles> {
    const listed = await git(guard.project.root, ["ls-tree", "-r", "-l", "-z", "--end-of-options", tree])
    const sizes = listed.matchAll(TREE_ENTRY).map(([, size, path = ""]): [string, number] => [path, Number(size)])
    return new TreeFiles(guard, tree, new Map(sizes))
  }

  locate(given: string): Located {
    const { root, directory } = this.guard.project
    const located = (folder: string): Located => {
      const place = within(root, resolve(folder, given)) ?? resolve(folder, given)
      return { place, kind: this.sizes.has(place) ? "file" : this.#folders.has(place) ? "folder" : null }
    }
    return [located(root), located(directory)].find(({ kind }) => kind) ?? located(root)
  }

  #fault(place: string): string | undefined {
    const byName = this.guard.nameFault(resolve(this.guard.project.root, place))
    if (byName || !this.sizes.has(place)) return byName
    if ((this.sizes.get(place) ?? 0) > LIMITS.reviewBytes)
      return `it is over the limit of ${LIMITS.reviewBytes / 2 ** 20} MiB`
    const isKey = this.#keyFiles.get(place) ?? holdsPrivateKey(this.bytes(place)?.toString("latin1") ?? "")
    this.#keyFiles.set(place, isKey)
    return isKey ? "it holds a private key" : undefined
  }

  async closed(given: readonly string[]): Promise<Map<string, string>> {
    return new Map(
      given.flatMap((path): [string, string][] => {
        const fault = this.#fault(this.locate(path).place)
        return fault ? [[path, fault]] : []
      }),
    )
  }

  isShown(place: string): boolean {
    return !this.guard.nameFault(join(this.guard.project.root, place))
  }

  bytes(place: string): Buffer | null {
    return this.sizes.has(place) ? blobAt(this.guard.project.root, this.tree, place) : null
  }

  async list(scope: Scope): Promise<string[]> {
    return inScope([...this.sizes.keys()], scope).sort()
  }

  async search(pattern: string, { path, globs, signal }: Scope): Promise<{ matches: Match[]; isCut: boolean }> {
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
    const closed = await this.closed(withKeys)
    const open = new Set(files.filter((file) => !closed.has(file)))
    return {
      matches: found.filter((match) => open.has(match.path)),
      isCut: isCutShort(output) || files.length < shown.length,
    }
  }
}
