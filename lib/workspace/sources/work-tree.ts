import { existsSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { isRepository } from "../../base/project.ts"
import { TemporaryFolder } from "../../base/temporary-folder.ts"
import { type GitOptions, git, pathsIn, tryGit } from "../git.ts"
import { within } from "../paths.ts"
import { SECRET_FILES } from "../secret-files.ts"
import { type Found, inEitherSyntax, isCutShort, matchesIn, SEARCH_OPTIONS } from "./grep.ts"
import { pathspecsOf, type Scope } from "./scope.ts"

const SMALL_FOLDER_FILES = 50
/** The path up to and with its first folder of installed dependencies. */
export const DEPENDENCY_FOLDER = /^(?:.*?\/)??(node_modules|vendor|site-packages)(?=\/|$)/
/** What a folder outside git is taken to ignore, besides what its own .gitignore files say. */
const IGNORED_OUTSIDE_GIT = ["node_modules/", ".venv/", ...SECRET_FILES.store]

const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")))
const joined = (...parts: string[]): string => parts.filter(Boolean).join("/")

/** The work tree: tracked files, and untracked ones that git does not ignore. Git serves a plain folder too. */
export class WorkTree {
  constructor(private readonly root: string) {}

  /** Those among `paths` that are no part of it. Paths are from the root, with forward slashes. */
  async excluded(paths: readonly string[]): Promise<Set<string>> {
    const dependencyOf = (path: string): string[] => {
      const [folder, name] = DEPENDENCY_FOLDER.exec(path) ?? []
      // A virtual environment is ignored from its top. Other dependencies lie in a folder of the project's own.
      return folder ? [folder, name === "site-packages" ? "" : parentOf(folder)] : []
    }
    const ignored = await this.#ignored([...paths, ...paths.flatMap(dependencyOf)])
    const isDependency = (path: string): boolean => {
      const [folder = "", parent = ""] = dependencyOf(path)
      return ignored.has(folder) && !ignored.has(parent)
    }
    return new Set(paths.filter((path) => ignored.has(path) && !isDependency(path)))
  }

  /** A folder that git ignores whole is one entry, which ends in a slash. */
  async ignoredEntries(): Promise<string[]> {
    const args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]
    return pathsIn(await this.#git("", args, {}))
  }

  /** The ignored files that may be the user's own, such as settings. Large ignored folders are passed over. */
  async excludedFiles(): Promise<string[]> {
    const inSmallFolder = (folder: string): string[] => {
      const found = new Bun.Glob("**").scanSync({ cwd: join(this.root, folder), dot: true })
      const files = [...Iterator.from(found).take(SMALL_FOLDER_FILES + 1)]
      return files.length > SMALL_FOLDER_FILES ? [] : files.map((file) => folder + file)
    }
    return (await this.ignoredEntries())
      .filter((path) => !DEPENDENCY_FOLDER.test(path))
      .flatMap((path) => (path.endsWith("/") ? inSmallFolder(path) : path))
  }

  async list(scope: Scope): Promise<string[]> {
    const exclusion = (await this.#isInstalled(scope)) ? [] : ["--exclude-standard"]
    return [...(await this.#listFiles(scope, ["--cached", "--others", ...exclusion]))].sort()
  }

  async search(pattern: string, scope: Scope): Promise<Found> {
    if (await this.#isInstalled(scope)) return this.#grep(pattern, scope, ["--untracked", "--no-exclude-standard"])
    // With --untracked, git also passes over the tracked files that a .gitignore matches.
    const [found, trackedButIgnored] = await Promise.all([
      this.#grep(pattern, scope, ["--untracked", "--exclude-standard"]),
      this.#listFiles(scope, ["--cached", "--ignored", "--exclude-standard"]),
    ])
    if (trackedButIgnored.size === 0) return found
    const tracked = await this.#grep(pattern, scope, [])
    const missed = tracked.matches.filter(({ path }) => trackedButIgnored.has(path))
    const others = found.matches.filter(({ path }) => !trackedButIgnored.has(path))
    return { matches: [...others, ...missed], isCut: found.isCut || tracked.isCut }
  }

  async #grep(pattern: string, scope: Scope, flags: string[]): Promise<Found> {
    const outputs = await inEitherSyntax(pattern, (args) =>
      this.#inEachRepository(scope, [...args, ...flags], SEARCH_OPTIONS),
    )
    const matches = outputs.flatMap(([folder, output]) =>
      matchesIn(output).map((match) => ({ ...match, path: joined(folder, match.path) })),
    )
    return { matches, isCut: outputs.some(([, output]) => isCutShort(output)) }
  }

  async #listFiles(scope: Scope, flags: string[]): Promise<Set<string>> {
    const outputs = await this.#inEachRepository(scope, ["ls-files", "-z", ...flags], {})
    return new Set(outputs.flatMap(([folder, output]) => pathsIn(output).map((path) => joined(folder, path))))
  }

  /** The caller has checked the scope, so one that git ignores is a dependency. */
  async #isInstalled({ path }: Scope): Promise<boolean> {
    return DEPENDENCY_FOLDER.test(path) && (await this.#ignored([path])).size > 0
  }

  /** The innermost repository that holds `path`, such as a submodule. "" is the project's own. */
  #repositoryOf(path: string): string {
    return path === "" || isRepository(join(this.root, path)) ? path : this.#repositoryOf(parentOf(path))
  }

  /** A path in a nested repository is also ignored if that repository is. */
  async #ignored(given: readonly string[]): Promise<Set<string>> {
    const paths = [...new Set(given)].filter(Boolean)
    const ignored = new Set<string>()
    for (const [repository, own] of Map.groupBy(paths, (path) => this.#repositoryOf(parentOf(path)))) {
      const isInIgnored = repository !== "" && (await this.#ignored([repository])).size > 0
      // "./" keeps a name that begins with a colon from being read as a pathspec.
      const stdin = own.map((path) => `./${path.slice(repository.length).replace(/^\//, "")}\0`).join("")
      const options = { stdin, okCodes: [1], globs: true }
      const output = await this.#git(repository, ["check-ignore", "-z", "--stdin"], options)
      for (const path of isInIgnored ? own : pathsIn(output).map((each) => joined(repository, each.slice(2))))
        ignored.add(path)
    }
    return ignored
  }

  /** Runs a listing command over a scope, and over the submodules in it. Gives each folder with its output. */
  async #inEachRepository(scope: Scope, args: string[], options: GitOptions): Promise<[string, string][]> {
    const { path, globs, signal } = scope
    const repository = this.#repositoryOf(path)
    const inside = path.slice(repository.length).replace(/^\//, "")
    const pathspecs = pathspecsOf(inside, globs)
    const own = await this.#git(repository, [...args, "--", ...pathspecs], { ...options, signal, globs: true })
    const anywhere = globs.filter((glob) => glob.startsWith("**"))
    const submodules = globs.length === 0 || anywhere.length ? await this.#submodulesUnder(repository, path) : []
    // A submodule that git cannot open must not hide the rest.
    const nested = await Promise.all(
      submodules.map((submodule) =>
        this.#inEachRepository({ path: submodule, globs: anywhere, signal }, args, options).catch(() => []),
      ),
    )
    return [[repository, own], ...nested.flat()]
  }

  async #submodulesUnder(repository: string, path: string): Promise<string[]> {
    const folder = join(this.root, repository)
    if (!existsSync(join(folder, ".gitmodules"))) return []
    const staged = await tryGit(folder, ["ls-files", "-z", "--stage"])
    const links = pathsIn(staged ?? "").filter((entry) => entry.startsWith("160000"))
    const submodules = links.map((entry) => joined(repository, entry.slice(entry.indexOf("\t") + 1)))
    const scope = join(this.root, path)
    return submodules.filter((each) => within(scope, join(this.root, each)) && isRepository(join(this.root, each)))
  }

  /** A plain folder is lent an empty repository, so that one piece of code serves both. */
  async #git(repository: string, args: string[], options: GitOptions): Promise<string> {
    const folder = join(this.root, repository)
    if (isRepository(folder)) return git(folder, args, options)
    using lent = new TemporaryFolder()
    await git(lent.path, ["init", "--quiet", "--bare", "--template="])
    const ignore = join(lent.path, "ignore")
    writeFileSync(ignore, IGNORED_OUTSIDE_GIT.join("\n"))
    const env = { GIT_DIR: lent.path, GIT_WORK_TREE: folder }
    return await git(folder, args, { ...options, env, config: [`core.excludesFile=${ignore}`] })
  }
}
