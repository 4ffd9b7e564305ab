import { isUtf8 } from "node:buffer"
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff"
import type { Mask } from "../mask/mask.ts"
import { matchesSafely } from "./grep.ts"
import type { Located, OpenFiles } from "./open-files.ts"
import { inScope, type Scope } from "./scope.ts"

export interface FileContent {
  bytes: Buffer
  /** Without it the file keeps its mode. */
  isExecutable?: boolean | undefined
}

/** The time of a diff grows with the square of the lines that differ. */
const DIFF = { context: 3, headerOptions: FILE_HEADERS_ONLY, maxEditLength: 5000 }

export const isText = (bytes: Buffer): boolean => isUtf8(bytes) && !bytes.includes(0)

function describeEdit(place: string, [old, now]: readonly [Buffer | null, Buffer | null], mask: Mask): string {
  if (old === now || (old && now?.equals(old))) return ""
  const [from, to] = [old ? `a/${place}` : "/dev/null", now ? `b/${place}` : "/dev/null"]
  if ([old, now].some((bytes) => bytes && !isText(bytes))) return `Binary files ${from} and ${to} differ\n`
  const [before = "", after = ""] = [old, now].map((bytes) => mask.apply(bytes?.toString() ?? ""))
  const patch = createTwoFilesPatch(from, to, before, after, undefined, undefined, DIFF)
  return patch ?? `Files ${from} and ${to} differ in too many lines to show\n`
}

/** Files with a seat's own edits laid over them, in memory. Nothing of the project changes. */
export class EditedFiles implements OpenFiles {
  /** Null is a file that was deleted. */
  readonly edits = new Map<string, FileContent | null>()
  readonly findFault: OpenFiles["findFault"]

  constructor(readonly base: OpenFiles) {
    this.findFault = base.findFault.bind(base)
  }

  write(place: string, text: string): void {
    this.edits.set(place, { ...this.edits.get(place), bytes: Buffer.from(text) })
  }

  #listWritten(): string[] {
    return [...this.edits].flatMap(([place, file]) => (file ? place : []))
  }

  /** The edits as one unified diff, or "". Both sides are masked whole first, since a hunk may lack a secret's name. */
  patch(mask: Mask): string {
    const places = [...this.edits.keys()].sort()
    return places.map((place) => describeEdit(place, [this.base.bytes(place), this.bytes(place)], mask)).join("")
  }

  locate(given: string): Located {
    const { place, kind } = this.base.locate(given)
    if (this.edits.get(place)) return { place, kind: "file" }
    if (this.#listWritten().some((path) => path.startsWith(`${place}/`))) return { place, kind: "folder" }
    return { place, kind: this.edits.has(place) ? null : kind }
  }

  isShown(place: string): boolean {
    return this.edits.has(place) || this.base.isShown(place)
  }

  bytes(place: string): Buffer | null {
    return this.edits.has(place) ? (this.edits.get(place)?.bytes ?? null) : this.base.bytes(place)
  }

  async list(scope: Scope): Promise<string[]> {
    const listed = await this.base.list(scope)
    if (this.edits.size === 0) return listed
    return [...listed.filter((place) => !this.edits.has(place)), ...inScope(this.#listWritten(), scope)].sort()
  }

  async search(pattern: string, scope: Scope): ReturnType<OpenFiles["search"]> {
    const { matches, isCut } = await this.base.search(pattern, scope)
    const inEdited = inScope(this.#listWritten(), scope).flatMap((path) => {
      const bytes = this.bytes(path)
      const lines = bytes && !bytes.includes(0) ? bytes.toString().split("\n") : []
      return lines.flatMap((text, index) => (matchesSafely(pattern, text) ? [{ path, line: index + 1, text }] : []))
    })
    return { matches: [...matches.filter(({ path }) => !this.edits.has(path)), ...inEdited], isCut }
  }
}
