import { mkdtempSync, rmSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
import { once } from "../../base/memoised.ts"
import type { Env } from "../../base/process.ts"
import { Refusal } from "../../base/refusal.ts"
import { checkOut, trackFiles } from "../copy/checkout.ts"
import { clearWayTo, makeOwnFolder, removeFolder } from "../copy/folders.ts"
import type { Guard } from "../guard.ts"
import { realPath, within } from "../paths.ts"
import type { Layout } from "./backend.ts"
import { Copy } from "./copy.ts"
import type { Showing } from "./layout.ts"
import { findSurroundings, resolveShown } from "./layout.ts"
import type { CommandLimits } from "./limits.ts"
import type { CheckedBackend } from "./self-check.ts"
import { checkSandbox } from "./self-check.ts"

export interface SandboxOptions extends Showing {
  env: Env
  limits: CommandLimits
  /** The copy's repository has the files committed, which takes as long again as writing them. */
  tracksFiles?: boolean | undefined
  /** In place of the one for this system. */
  platform?: string
}

export type CopyKind = Partial<Pick<SandboxOptions, "isPast" | "tracksFiles">>

/** The one door for code that a model wrote. It keeps one base for each state, and makes copies on top of those. */
export class Sandbox implements AsyncDisposable {
  readonly #ending = new AbortController()
  readonly #pending: Promise<unknown>[] = []
  #folder: string | undefined

  constructor(
    private readonly guard: Guard,
    private readonly options: SandboxOptions,
  ) {}

  /** Refuses if there is no sandbox, if it leaks, or if `sandbox.paths` would undo it. */
  async check(): Promise<CheckedBackend> {
    const { env, platform } = this.options
    const [root, home] = [this.guard.project.root, realPath(env.HOME || homedir())]
    if (within(root, home) !== null)
      throw new Refusal(`Seats cannot run code in ${root}, which holds your home folder.`)
    resolveShown(root, home, this.options)
    return checkSandbox(env, platform)
  }

  #makeFolder(): string {
    this.#ending.signal.throwIfAborted()
    this.#folder ??= makeOwnFolder(this.options.env)
    return mkdtempSync(`${this.#folder}/`)
  }

  readonly surroundings = once(() => findSurroundings(this.guard, this.options.env, this.options))

  readonly #bases = new Map<string | undefined, { layout: Promise<Layout>; users: number }>()

  async #writeBase(tree: string | undefined): Promise<Layout> {
    const base = join(this.#makeFolder(), "base")
    const writing = [this.surroundings(), checkOut(this.guard, tree, base, this.#ending.signal)] as const
    await Promise.allSettled(writing)
    const [surroundings] = await Promise.all(writing)
    const { root, dependencies, shown } = surroundings
    const mounted = [...dependencies.map(({ place }) => place), ...shown.flatMap((path) => within(root, path) ?? [])]
    for (const place of mounted) {
      clearWayTo(base, place)
      rmSync(join(base, place), { recursive: true, force: true })
    }
    if (this.options.tracksFiles) await trackFiles(base, mounted, this.#ending.signal)
    return { ...surroundings, base }
  }

  /** Begins to write a state's files, which is best done while the models think. Without `tree` it is the work tree. */
  hold(tree: string | undefined): Disposable & { layout: Promise<Layout> } {
    const held = this.#bases.get(tree) ?? { layout: this.#writeBase(tree), users: 0 }
    this.#bases.set(tree, held)
    this.#pending.push(held.layout.catch(() => {}))
    held.users++
    const release = (): void => {
      // A run over many past commits must not keep a copy of each.
      if (--held.users > 0 || !this.options.isPast) return
      this.#bases.delete(tree)
      this.#pending.push(held.layout.then(({ base }) => removeFolder(base)).catch(() => {}))
    }
    return { layout: held.layout, [Symbol.dispose]: release }
  }

  /** `held` is the layout of a state that the caller holds. */
  async openCopy(held: Promise<Layout>): Promise<Copy> {
    const [{ open }, layout] = await Promise.all([this.check(), held])
    const own = this.#makeFolder()
    return new Copy(layout, await open(layout, own), own, this.options.limits)
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#ending.abort()
    await Promise.all(this.#pending)
    if (this.#folder) await removeFolder(this.#folder)
  }
}
