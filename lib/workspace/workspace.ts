import { isAbsolute, join } from "node:path"
import { once } from "../base/memoised.ts"
import { Refusal } from "../base/refusal.ts"
import type { Mask } from "./mask/mask.ts"
import { readableText } from "./notebook.ts"
import { matchesWildcard, type ReadRule, within } from "./paths.ts"
import type { Shell } from "./shell.ts"
import { EditedFiles } from "./sources/edited-files.ts"
import type { Located, OpenFiles } from "./sources/open-files.ts"
import type { Scope } from "./sources/scope.ts"

/** The user's rules for the two searches, which match a search's pattern. */
export type SearchRules = Record<"grep" | "glob", ReadRule[]>

/** What all the workspaces of a run have in common. */
interface Shared {
  root: string
  mask: Mask
  rules: SearchRules
  /** Another state of the project. */
  openOther(tree: string): Promise<Workspace>
}

const MOST_BRACES = 4
const MOST_NAMESAKES = 20

/** The project as one attempt has it. Nothing is reached but through the guard, and its edits are its own. */
export class Workspace implements AsyncDisposable {
  readonly files: EditedFiles
  readonly mask: Mask

  constructor(
    readonly project: Shared,
    files: OpenFiles,
    readonly shell: Shell,
  ) {
    this.files = new EditedFiles(files)
    this.mask = project.mask
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.shell[Symbol.asyncDispose]()
  }

  refuseByRule(search: keyof SearchRules, pattern: string): void {
    const rule = this.project.rules[search].findLast((each) => matchesWildcard(each.pattern, pattern))
    if (rule && rule.effect !== "allow") throw new Refusal(`The user's OpenCode rules do not allow this ${search}.`)
  }

  /** It need not exist. */
  async locateAllowed(given: string): Promise<Located> {
    const fault = await this.files.findFault(given)
    if (fault) throw new Refusal(`Refused ${given}: ${fault}.`)
    return this.files.locate(given)
  }

  /** The file or folder that a seat means, if it may go there. */
  async open(given = "."): Promise<Located> {
    const located = await this.locateAllowed(given)
    if (!located.kind) throw new Refusal(`Refused ${given}: there is no such file.`)
    return located
  }

  async write(given: string, text: string): Promise<void> {
    const { place, kind } = await this.locateAllowed(given)
    if (kind === "folder") throw new Refusal(`Refused ${given}: it is a folder.`)
    this.files.write(place, text)
  }

  async openScope(given: string | undefined, glob: string | undefined, signal?: AbortSignal): Promise<Scope> {
    const { place: path, kind } = await this.open(given)
    if (!glob || kind !== "folder") return { path, globs: [], signal }
    const relative = isAbsolute(glob) ? within(join(this.project.root, path), glob) : glob.replace(/^\.\//, "")
    if (relative === null || relative.split("/").includes(".."))
      throw new Refusal(`Refused ${glob}: it leads out of the folder.`)
    if (relative.split("{").length > MOST_BRACES + 1) throw new Refusal(`Use at most ${MOST_BRACES} pairs of braces.`)
    return { path, globs: Bun.$.braces(relative).map((each) => (each.includes("/") ? each : `**/${each}`)), signal }
  }

  /** Null for anything but a file of text. The lines are not masked. */
  readLines(place: string): string[] | null {
    const bytes = this.files.bytes(place)
    if (!bytes || bytes.includes(0)) return null
    return readableText(place, bytes)
      .replace(/\r?\n$/, "")
      .split(/\r?\n/)
  }

  readonly #listAll = once(() => this.files.list({ path: "", globs: [] }))

  /** The open file with that path, or else the few whose paths end in it. Their lines are not masked. */
  async findFilesByName(name: string): Promise<{ path: string; lines: string[] }[]> {
    const alike = this.files.locate(name).kind
      ? [name]
      : (await this.#listAll()).filter((file) => file.endsWith(`/${name}`))
    const found = []
    for (const given of alike.slice(0, MOST_NAMESAKES)) {
      const { place } = this.files.locate(given)
      const lines = (await this.files.findFault(given)) ? null : this.readLines(place)
      if (lines) found.push({ path: place, lines })
    }
    return found
  }
}
