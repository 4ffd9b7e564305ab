import { existsSync, readFileSync, statSync } from "node:fs"
import { isAbsolute, resolve, sep } from "node:path"
import { LIMITS } from "../base/limits.ts"
import { distinct } from "../base/names.ts"
import { messageOf, Refusal } from "../base/refusal.ts"
import { firstFew, plural } from "../base/text.ts"
import type { Attachment, Image } from "../log/input.ts"
import { asText, readGuarded, refuseOver, textIn } from "../workspace/file-text.ts"
import type { Guard } from "../workspace/guard.ts"
import type { Mask } from "../workspace/mask/mask.ts"
import { within } from "../workspace/paths.ts"
import type { Wanted, WantedData, WantedPath } from "./wanted.ts"

const IMAGE_TYPE = /^image\/(?:png|jpeg|gif|webp)$/
const IMAGE_START = /^(?:\x89PNG|\xff\xd8|GIF8|RIFF)/
const GLOB_MARK = /[*?[{]/
const NAMES_SHOWN = 5

/** Gathers what the user attached. What was named is taken or refused; what a folder or a glob passes over is reported. */
export class Attachments {
  readonly images: Image[] = []
  readonly #files = new Map<string, Attachment>()
  readonly #passedOver: string[] = []
  #bytes = 0

  constructor(
    private readonly guard: Guard,
    private readonly mask: Mask,
  ) {}

  get files(): Attachment[] {
    return [...this.#files.values()]
  }

  get notices(): string[] {
    const paths = this.#passedOver.filter((path) => !this.#files.has(path))
    const names = firstFew(paths, NAMES_SHOWN)
    return paths.length ? [`Not attached, being closed to seats or not text: ${names}.`] : []
  }

  async add(wanted: Wanted): Promise<void> {
    try {
      await ("bytes" in wanted ? this.#addData(wanted) : this.#addPath(wanted))
    } catch (error) {
      const name = "bytes" in wanted ? wanted.name : (within(this.guard.project.root, wanted.path) ?? wanted.path)
      const typed = "path" in wanted && !isAbsolute(wanted.path) ? wanted.path : name
      throw new Refusal(`Cannot attach ${typed}: ${messageOf(error).replace(/\.$/, "")}.`)
    }
  }

  #addData({ name, mime, bytes }: WantedData): void {
    if (!IMAGE_TYPE.test(mime)) {
      this.#addText({ path: distinct([name], [...this.#files.keys()])[0] ?? name, text: textIn(bytes) })
      return
    }
    refuseOver(bytes.length, LIMITS.imageBytes)
    if (!IMAGE_START.test(bytes.toString("latin1", 0, 12))) throw new Refusal("it is not the image that its name says")
    const data = bytes.toString("base64")
    if (!this.images.some((image) => image.data === data)) this.images.push({ name, mime, data })
    if (this.images.length > LIMITS.images) throw new Refusal(`the limit is ${LIMITS.images} images`)
  }

  #addText(file: Attachment): void {
    const size = Buffer.byteLength(file.text)
    const key = file.from ? `${file.path}#${file.from}+${size}` : file.path
    if (this.#files.has(key)) return
    refuseOver(size, LIMITS.fileBytes)
    this.#files.set(key, file)
    this.#bytes += size
    if (this.#files.size > LIMITS.files) throw new Refusal(`the limit is ${LIMITS.files} files`)
    if (this.#bytes > LIMITS.allFileBytes)
      throw new Refusal(`it takes the files past the limit of ${LIMITS.allFileBytes / 2 ** 20} MiB together`)
  }

  async #addPath(wanted: WantedPath): Promise<void> {
    const { guard } = this
    const { path, from, to, isGuess } = wanted
    const absolute = resolve(guard.project.directory, path)
    const stat = statSync(absolute, { throwIfNoEntry: false })
    if (isGuess) return this.#addOpen(stat?.isFile() ? [guard.placeOf(path)] : [])
    if (stat?.isDirectory()) return this.#addMatches(absolute, null)
    if (!stat && GLOB_MARK.test(path)) {
      const parts = absolute.split(sep)
      const typed = path.split(/[\\/]/)
      const depth = parts.length - typed.length + typed.findIndex((part) => GLOB_MARK.test(part))
      return this.#addMatches(parts.slice(0, depth).join(sep), parts.slice(depth).join("/"))
    }
    const place = guard.placeOf(path)
    const { type: mime } = Bun.file(absolute)
    if (IMAGE_TYPE.test(mime))
      return this.#addData({ name: place, mime, bytes: readGuarded(guard, path, LIMITS.imageBytes) })
    const text = textIn(readGuarded(guard, path, from ? LIMITS.reviewBytes : LIMITS.fileBytes))
    if (from === undefined) return this.#addText({ path: place, text })
    const lines = text.replace(/\n$/, "").split("\n")
    if (from < 1 || from > Math.min(lines.length, to ?? from))
      throw new Refusal(`it has ${plural(lines.length, "line")}, and the range ${from}-${to ?? ""} holds none of them`)
    const file = this.mask.applyToFile(text)
    const range = lines.slice(from - 1, to).map((_, index) => file.line(from - 1 + index))
    this.#addText({ path: place, text: range.join("\n"), from })
  }

  /** The files of a folder that git does not ignore, or those of them that match `glob`. */
  async #addMatches(folder: string, glob: string | null): Promise<void> {
    const { guard } = this
    const fault = guard.fault(folder)
    if (fault) throw new Refusal(fault)
    const path = guard.placeOf(folder)
    const pattern = new Bun.Glob(glob ?? "**")
    const listed = existsSync(folder) ? await guard.source.list({ path, globs: [] }) : []
    const matches = listed.filter((file) => pattern.match(file.slice(path ? path.length + 1 : 0)))
    if (matches.length > LIMITS.files)
      throw new Refusal(`it has ${matches.length} files, and the limit is ${LIMITS.files} files`)
    const passedOver = this.#passedOver.length
    await this.#addOpen(matches)
    if (this.#passedOver.length - passedOver === matches.length)
      throw new Refusal("it has no text file that is open to seats. A file that git ignores must be named by itself")
  }

  async #addOpen(places: readonly string[]): Promise<void> {
    const absolute = (place: string): string => resolve(this.guard.project.root, place)
    const closed = await this.guard.closed(places.map(absolute))
    for (const place of places) {
      const isOpen = !closed.has(absolute(place)) && statSync(absolute(place), { throwIfNoEntry: false })?.isFile()
      const text = isOpen ? asText(readFileSync(absolute(place))) : null
      if (text === null) this.#passedOver.push(place)
      else if (Buffer.byteLength(text) <= LIMITS.fileBytes) this.#addText({ path: place, text })
      else throw new Refusal(`${place} is over the limit of ${LIMITS.fileBytes / 1024} KiB a file`)
    }
  }
}
