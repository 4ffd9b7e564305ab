import { join, resolve } from "node:path"
import { LIMITS } from "../base/limits.ts"
import { blobAt, git, pathsIn } from "./git.ts"
import type { Match } from "./grep.ts"
import { inEitherSyntax, isCutShort, matchesIn, pathspecsOf, SEARCH_OPTIONS } from "./grep.ts"
import type { Guard } from "./guard.ts"
import { holdsPrivateKey } from "./mask/credentials.ts"
import type { Located, OpenFiles } from "./open-files.ts"
import { within } from "./paths.ts"
import type { Scope } from "./source.ts"

/** "100644 blob <id>  <size>\t<path>". */
const TREE_ENTRY = /\d+ blob \w+ +(\d+)\t([^\0]+)\0/g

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

  async list({ path, globs }: Scope): Promise<string[]> {
    const patterns = globs.map((glob) => new Bun.Glob(glob))
    const prefix = path && `${path}/`
    const matches = (file: string): boolean =>
      patterns.length === 0 || patterns.some((pattern) => pattern.match(file.slice(prefix.length)))
    return [...this.sizes.keys()].filter((file) => file === path || (file.startsWith(prefix) && matches(file))).sort()
  }

  async search(pattern: string, { path, globs, signal }: Scope): Promise<{ matches: Match[]; isCut: boolean }> {
    const { root } = this.guard.project
    const run = (args: string[], pathspecs: string[]): Promise<string> =>
      git(root, [...args, this.tree, "--", ...pathspecs], { ...SEARCH_OPTIONS, signal, globs: true })
    const pathspecs = pathspecsOf(path, globs)
    const [output, withKeys] = await Promise.all([
      inEitherSyntax(pattern, (args) => run(args, pathspecs)),
      run(["grep", "-l", "-z", "--no-color", "-F", "-e", "PRIVATE KEY", "-e", "PuTTY-User-Key-File"], pathspecs),
    ])
    const placeOf = (name: string): string => name.slice(this.tree.length + 1)
    const closed = await this.closed(pathsIn(withKeys).map(placeOf))
    const matches = matchesIn(output).map((match) => ({ ...match, path: placeOf(match.path) }))
    return { matches: matches.filter((match) => !closed.has(match.path)), isCut: isCutShort(output) }
  }
}
