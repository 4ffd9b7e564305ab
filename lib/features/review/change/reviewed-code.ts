import { clip } from "../../../base/tokens.ts"
import { blobAt } from "../../../workspace/git.ts"
import { readableText } from "../../../workspace/notebook.ts"
import type { OpenFiles } from "../../../workspace/sources/open-files.ts"
import type { Workspaces } from "../../../workspace/workspaces.ts"
import { type HashedLine, hashLines } from "../findings/anchor.ts"
import type { Claim } from "../findings/schema.ts"
import type { ReviewInput } from "../schema.ts"

const CODE_TOKENS = 6000
const MOST_CANDIDATES = 10

/** The files of the reviewed state, as the reviewers have them. One that is not open, or cannot be had, has no lines. */
export class ReviewedCode {
  readonly #opened = new Map<string, { lines: string[]; hashes: HashedLine[] }>()

  constructor(
    private readonly workspaces: Workspaces,
    private readonly input: Pick<ReviewInput, "tree" | "changes" | "tools">,
    /** Another machine's run must not choose which of this user's files are read. */
    private readonly isForeign = false,
  ) {}

  /** Where seats may not read the project, a quote must not read it for them. */
  async #otherFiles(): Promise<OpenFiles | null> {
    const { tools, tree } = this.input
    return this.isForeign || tools === "never" ? null : this.workspaces.files(tree)
  }

  async #bytes(path: string): Promise<Buffer | null> {
    const { tree, changes } = this.input
    if (tree && !this.isForeign && changes.some((file) => file.path === path))
      return blobAt(this.workspaces.root, tree, path)
    const files = await this.#otherFiles()
    const isOpen = files?.locate(path).place === path && !(await files.findFault(path))
    return isOpen ? files.bytes(path) : null
  }

  async open(paths: readonly string[]): Promise<void> {
    for (const path of new Set(paths).difference(this.#opened)) {
      const bytes = await this.#bytes(path)
      const text = bytes && !bytes.includes(0) ? readableText(path, bytes).replaceAll("\r\n", "\n") : ""
      const lines = text ? this.workspaces.mask.apply(text).split("\n") : []
      this.#opened.set(path, { lines, hashes: text ? hashLines(text) : [] })
    }
  }

  /** The files that a reviewer may mean by a path, which is often cut short or absolute. */
  async findByName(given: string): Promise<string[]> {
    const files = await this.#otherFiles()
    if (!files) return []
    const { place, kind } = files.locate(given)
    if (kind === "file") return [place]
    const all = await files.list({ path: "", globs: [] })
    return all.filter((path) => path.endsWith(`/${given}`) || given.endsWith(`/${path}`)).slice(0, MOST_CANDIDATES)
  }

  /** The files that hold a line, however it is spaced. */
  async findByLine(line: string): Promise<string[]> {
    const pattern = line
      .trim()
      .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
      .replace(/\s+/g, "\\s*")
    const found = await (await this.#otherFiles())?.search(pattern, { path: "", globs: [] }).catch(() => null)
    return [...new Set(found?.matches.map(({ path }) => path))].slice(0, MOST_CANDIDATES)
  }

  /** Masked. */
  lines(path: string): string[] {
    return this.#opened.get(path)?.lines ?? []
  }

  hashes(path: string): HashedLine[] {
    return this.#opened.get(path)?.hashes ?? []
  }

  around({ file, line }: Pick<Claim, "file" | "line">, radius: number): string {
    const lines = this.lines(file)
    const from = Math.max(0, Math.min(line ?? 0, lines.length) - radius)
    const numbered = lines.slice(from, from + 2 * radius).map((text, offset) => `${from + offset + 1}: ${text}`)
    return clip(numbered.join("\n"), CODE_TOKENS)
  }
}
