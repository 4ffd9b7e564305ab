import { join } from "node:path"
import pLimit from "p-limit"
import { LIMITS } from "../../../base/limits.ts"
import { messageOf, Refusal } from "../../../base/refusal.ts"
import type { Guard } from "../../../workspace/guard.ts"
import { restoreCredentials } from "../../../workspace/mask/restore.ts"
import { foldersAbove } from "../../../workspace/paths.ts"
import {
  isOwnPlace,
  type ListedFile,
  listCopy,
  measureInCopy,
  readFromCopy,
  writeToCopy,
} from "../../../workspace/sandbox/transfer.ts"
import { type FileContent, isText } from "../../../workspace/sources/edited-files.ts"
import type { Workspace } from "../../../workspace/workspace.ts"
import { convertLineEndings } from "./line-endings.ts"
import type { Files, Original } from "./original.ts"

const MOST_FILES = 500
const UNUSABLE = `it is a link, or is over ${LIMITS.reviewFileBytes / 2 ** 20} MiB`

/** Keeps a seat's two views alike: the edits that its file tools have in memory, and the copy that its commands run in. */
export class Mirror {
  /** A host runs the calls of one reply at once. */
  readonly inTurn = pLimit(1)
  /** What commands have changed that a patch may not hold, each with the reason. */
  leftOut: string[] = []
  #inCopy: Files = new Map()
  #hasRun = false

  constructor(
    private readonly workspace: Workspace,
    private readonly original: Original,
    private readonly guard: Guard,
  ) {}

  get edits(): Files {
    return this.workspace.files.edits
  }

  #findFault(place: string): string | undefined {
    const kinds = [...foldersAbove([place]), `${place}/`].map(
      (path) => this.original.entries.get(path.slice(0, -1))?.kind,
    )
    if (kinds.includes("repository")) return "it is in a submodule"
    if (kinds.includes("link")) return "it is a link"
    return this.workspace.mask.find(place).length ? "its name holds a credential" : undefined
  }

  /** Throws unless a patch may hold the file. */
  async checkWritable(given: string): Promise<void> {
    const { files, shell } = this.workspace
    const { place } = await this.workspace.locateAllowed(given)
    const isUnderFile = foldersAbove([place]).some((folder) => files.locate(folder || ".").kind === "file")
    const fault =
      this.#findFault(place) ??
      (isUnderFile ? "a file stands where its folder would be" : undefined) ??
      (isOwnPlace(await shell.copy(), place) ? undefined : "it is an installed dependency or a cache") ??
      (await this.#findClosed([place])).get(place)
    if (fault) throw new Refusal(`Refused ${given}: ${fault}.`)
  }

  async #findClosed(places: readonly string[]): Promise<Map<string, string>> {
    const { root } = this.original
    const closed = await this.guard.closed(places.map((place) => join(root, place)))
    return new Map([...closed].map(([path, fault]) => [path.slice(root.length + 1), fault]))
  }

  async beforeCommand(): Promise<void> {
    const fresh = new Map([...this.edits].filter(([place, file]) => this.#inCopy.get(place) !== file))
    await writeToCopy(await this.workspace.shell.copy(), fresh)
    this.#inCopy = new Map(this.edits)
    this.#hasRun = true
  }

  /** Null if a command has only touched the file. */
  async #readChange(place: string, written: Buffer, isExecutable: boolean): Promise<FileContent | null> {
    const { files, shell, mask } = this.workspace
    const checkedOut = await shell.readOriginal(place)
    const wasExecutable = this.original.entries.get(place)?.isExecutable
    if (checkedOut?.equals(written) && isExecutable === wasExecutable) return null
    const stored = checkedOut && files.base.bytes(place)
    const bytes = convertLineEndings(written, checkedOut, stored)
    if (!isText(bytes)) return { bytes, isExecutable }
    return { bytes: Buffer.from(restoreCredentials(stored?.toString() ?? "", bytes.toString(), mask)), isExecutable }
  }

  /** A file of the size of one that is `dropped` may have moved there, and the patch must not just delete it. */
  async #listDeleted(listed: ReadonlyMap<string, ListedFile>, dropped: readonly string[]): Promise<string[]> {
    const { shell } = this.workspace
    const copy = await shell.copy()
    const gone = [...this.original.entries.keys().filter((place) => !listed.has(place) && isOwnPlace(copy, place))]
    const sizes = gone.length && dropped.length ? await measureInCopy(copy, dropped) : new Set()
    const deleted: string[] = []
    for (const place of gone) {
      const old = await shell.readOriginal(place)
      if (old?.length && sizes.has(old.length))
        this.leftOut.push(`${place}: it was moved to where a patch cannot hold it`)
      else if (old) deleted.push(place)
    }
    return deleted
  }

  /** Takes over what commands have changed. It waits until someone looks, since it goes through the whole copy. */
  async catchUp(): Promise<void> {
    if (!this.#hasRun) return
    const copy = await this.workspace.shell.copy()
    const listed = await listCopy(copy)
    const touched = [...listed].flatMap(([place, { isTouched }]) => (isTouched ? place : []))
    // What git ignores is a build's output, and what the guard closes could never be applied.
    const closed = await this.#findClosed(touched)
    const open = touched.filter((place) => !closed.has(place))
    const written = await readFromCopy(
      copy,
      open.filter((place) => listed.get(place)?.isUsable),
    )

    const changes: Files = new Map()
    const dropped = [...closed.keys()]
    this.#inCopy = new Map()
    this.leftOut = dropped.flatMap((place) => {
      const fault = this.guard.nameFault(join(this.original.root, place))
      return fault ? `${place}: ${fault}` : []
    })
    for (const place of open) {
      const bytes = written.get(place)
      if (!bytes && this.original.entries.get(place)?.kind === "link") continue
      try {
        const change = bytes && (await this.#readChange(place, bytes, listed.get(place)?.isExecutable === true))
        if (change === null) continue
        const fault =
          this.#findFault(place) ?? (changes.size < MOST_FILES ? undefined : `a patch holds ${MOST_FILES} files`)
        if (fault || !change) throw new Refusal(fault ?? UNUSABLE)
        changes.set(place, change)
        if (bytes?.equals(change.bytes)) this.#inCopy.set(place, change)
      } catch (error) {
        if (!(error instanceof Refusal)) throw error
        dropped.push(place)
        this.leftOut.push(`${place}: ${messageOf(error)}`)
      }
    }
    this.edits.clear()
    for (const place of await this.#listDeleted(listed, dropped)) {
      this.edits.set(place, null)
      this.#inCopy.set(place, null)
    }
    for (const [place, file] of changes) this.edits.set(place, file)
    this.#hasRun = false
  }
}
