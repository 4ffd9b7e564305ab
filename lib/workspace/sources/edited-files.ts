import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff"
import type { Mask } from "../mask/mask.ts"
import { matchesSafely } from "./grep.ts"
import type { Located, OpenFiles } from "./open-files.ts"
import { inScope, type Scope } from "./scope.ts"

/** Files with a seat's own edits laid over them, in memory. Nothing of the project changes. */
export class EditedFiles implements OpenFiles {
  readonly #texts = new Map<string, string>()
  readonly findFault: OpenFiles["findFault"]

  constructor(private readonly base: OpenFiles) {
    this.findFault = base.findFault.bind(base)
  }

  write(place: string, text: string): void {
    this.#texts.set(place, text)
  }

  /** The edits as one unified diff, or "". Both sides are masked whole first, since a hunk may lack a secret's name. */
  patch(mask: Mask): string {
    const patches = [...this.#texts].map(([place, text]) => {
      const old = this.base.bytes(place)?.toString()
      const [from, to] = [old === undefined ? "/dev/null" : `a/${place}`, `b/${place}`]
      const options = { context: 3, headerOptions: FILE_HEADERS_ONLY }
      return old === text
        ? ""
        : createTwoFilesPatch(from, to, mask.apply(old ?? ""), mask.apply(text), undefined, undefined, options)
    })
    return patches.join("")
  }

  locate(given: string): Located {
    const { place, kind } = this.base.locate(given)
    const isNewFolder = this.#texts.keys().some((path) => path.startsWith(`${place}/`))
    return { place, kind: kind ?? (this.#texts.has(place) ? "file" : isNewFolder ? "folder" : null) }
  }

  isShown(place: string): boolean {
    return this.#texts.has(place) || this.base.isShown(place)
  }

  bytes(place: string): Buffer | null {
    const text = this.#texts.get(place)
    return text === undefined ? this.base.bytes(place) : Buffer.from(text)
  }

  async list(scope: Scope): Promise<string[]> {
    const [listed, edited] = [await this.base.list(scope), inScope([...this.#texts.keys()], scope)]
    return edited.length ? [...new Set([...listed, ...edited])].sort() : listed
  }

  async search(pattern: string, scope: Scope): ReturnType<OpenFiles["search"]> {
    const { matches, isCut } = await this.base.search(pattern, scope)
    const inEdited = inScope([...this.#texts.keys()], scope).flatMap((path) =>
      String(this.bytes(path))
        .split("\n")
        .flatMap((text, index) => (matchesSafely(pattern, text) ? [{ path, line: index + 1, text }] : [])),
    )
    return { matches: [...matches.filter(({ path }) => !this.#texts.has(path)), ...inEdited], isCut }
  }
}
