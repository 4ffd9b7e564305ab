import { join } from "node:path"
import { clip } from "../../../base/tokens.ts"
import type { RunEnvironment } from "../../../engine/environment.ts"
import { blobAt } from "../../../workspace/git.ts"
import { holdsPrivateKey } from "../../../workspace/mask/credentials.ts"
import type { Mask } from "../../../workspace/mask/mask.ts"
import { lineHashes } from "../findings/anchor.ts"
import type { Claim, ReviewInput } from "../schema.ts"
import { bytesOnDisk, hashOf } from "./collect.ts"

const CODE_TOKENS = 6000

/** The files as the reviewers have them, each read once. A file that cannot be had has no lines. */
export class ReviewedCode {
  readonly #files = new Map<string, { lines: string[]; hashes: string[] }>()

  constructor(
    private readonly textOf: (path: string) => string | null,
    private readonly mask: Mask,
  ) {}

  #file(path: string): { lines: string[]; hashes: string[] } {
    const text = this.#files.has(path) ? null : this.textOf(path)?.replaceAll("\r\n", "\n")
    const file = this.#files.get(path) ?? {
      lines: text ? this.mask.apply(text).split("\n") : [],
      hashes: text ? lineHashes(text) : [],
    }
    this.#files.set(path, file)
    return file
  }

  /** Masked. */
  lines(path: string): string[] {
    return this.#file(path).lines
  }

  hashes(path: string): string[] {
    return this.#file(path).hashes
  }

  around({ file, line }: Pick<Claim, "file" | "line">, radius: number): string {
    const lines = this.lines(file)
    const from = Math.max(0, Math.min(line ?? 0, lines.length) - radius)
    const numbered = lines.slice(from, from + 2 * radius).map((text, offset) => `${from + offset + 1}: ${text}`)
    return clip(numbered.join("\n"), CODE_TOKENS)
  }
}

/** A changed file of the work tree counts only as long as it is the text that was frozen. */
export function reviewedCode(
  { seatGuard, mask }: RunEnvironment,
  input: Pick<ReviewInput, "tree" | "changes">,
): ReviewedCode {
  const { root } = seatGuard.project
  const textOf = (path: string): string | null => {
    const changed = input.changes.find((file) => file.path === path)
    const absolute = join(root, path)
    if (input.tree) {
      const text = changed || !seatGuard.nameFault(absolute) ? blobAt(root, input.tree, path).toString() : null
      return text && (changed || !holdsPrivateKey(text)) ? text : null
    }
    const bytes = (changed ? changed.hash : !seatGuard.fault(absolute)) ? bytesOnDisk(absolute) : null
    return bytes && (!changed || hashOf(bytes) === changed.hash) ? bytes.toString() : null
  }
  return new ReviewedCode(textOf, mask)
}
