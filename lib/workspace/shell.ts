import { readFileSync } from "node:fs"
import { join } from "node:path"
import { Refusal } from "../base/refusal.ts"
import { withoutControls } from "../base/text.ts"
import { clip } from "../base/tokens.ts"
import type { RanCommand } from "../log/events.ts"
import type { Mask } from "./mask/mask.ts"
import { learnPrintedCredentials } from "./mask/printed.ts"
import { realPath } from "./paths.ts"
import type { Copy } from "./sandbox/copy.ts"
import type { Sandbox } from "./sandbox/sandbox.ts"
import { statOf } from "./snapshot.ts"

/** The start and the end of a longer output are masked apart, with far more around them than is kept. */
const MASKED_CHARS = 200_000

/** One workspace's way to run commands. Its copy is made at the first, and lasts as long as the workspace. */
export class Shell implements AsyncDisposable {
  #held: ReturnType<Sandbox["hold"]> | undefined
  #copy: Promise<Copy> | undefined

  constructor(
    private readonly sandbox: Sandbox | undefined,
    private readonly tree: string | undefined,
    private readonly mask: Mask,
  ) {}

  get #sandbox(): Sandbox {
    if (!this.sandbox) throw new Refusal("Code may not be run here.")
    return this.sandbox
  }

  /** Begins what the first command would wait for. */
  prepare(): void {
    this.#held ??= this.sandbox?.hold(this.tree)
  }

  copy(): Promise<Copy> {
    this.#held ??= this.#sandbox.hold(this.tree)
    this.#copy ??= this.#sandbox.openCopy(this.#held.layout)
    return this.#copy
  }

  /** The plain file that the copy begins with at `place`, if it has one of its own. */
  async readOriginal(place: string): Promise<Buffer | null> {
    this.#held ??= this.#sandbox.hold(this.tree)
    const path = join((await this.#held.layout).base, place)
    return realPath(path) === path && statOf(path)?.isFile() ? readFileSync(path) : null
  }

  /** The paths that git ignores, and that the copy lacks. */
  async listLeftOut(): Promise<string[]> {
    return (await this.#sandbox.surroundings()).leftOut
  }

  /** The output is masked, and loses its middle past `tokens`. */
  async run(command: string, tokens: number, signal?: AbortSignal): Promise<RanCommand> {
    const copy = await this.copy()
    const { exit, output } = await copy.run(command, signal)
    const ends =
      output.length > 2 * MASKED_CHARS ? [output.slice(0, MASKED_CHARS), output.slice(-MASKED_CHARS)] : [output]
    // Colours go first, since one in the middle of a credential would hide it from the mask.
    const plain = ends.map(withoutControls)
    await learnPrintedCredentials(plain.join("\n"), copy.layout.base, this.mask)
    const masked = plain.map((text) => this.mask.apply(text)).join("\n")
    return { command: this.mask.apply(command), exit, output: clip(masked.trimEnd(), tokens) }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await (await this.#copy?.catch(() => undefined))?.[Symbol.asyncDispose]()
    this.#held?.[Symbol.dispose]()
  }
}
