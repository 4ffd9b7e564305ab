import { memoised } from "../base/memoised.ts"
import { commitOf } from "./git.ts"
import type { Guard } from "./guard.ts"
import type { Mask } from "./mask/mask.ts"
import type { Sandbox } from "./sandbox/sandbox.ts"
import { Shell } from "./shell.ts"
import { type OpenFiles, WorkTreeFiles } from "./sources/open-files.ts"
import { SnapshotFiles } from "./sources/snapshot-files.ts"
import { TreeFiles } from "./sources/tree-files.ts"
import { type SearchRules, Workspace } from "./workspace.ts"

/** Opens the states of the project that seats work on: the work tree, a commit, or a snapshot. */
export class Workspaces {
  readonly root: string

  constructor(
    readonly guard: Guard,
    readonly mask: Mask,
    private readonly rules: SearchRules,
    /** Only a run in which the user lets seats run code has one. */
    private readonly sandbox?: Sandbox,
  ) {
    this.root = guard.project.root
  }

  /** A commit is of another time than the dependencies on disk. A bare tree is a snapshot of the present. */
  readonly files = memoised(async (tree?: string): Promise<OpenFiles> => {
    const disk = new WorkTreeFiles(this.guard)
    if (!tree) return disk
    const [stored, commit] = await Promise.all([TreeFiles.of(this.guard, tree), commitOf(this.root, tree)])
    return commit ? stored : new SnapshotFiles(stored, disk)
  })

  /** A new one, with no edits. */
  async open(tree?: string): Promise<Workspace> {
    const { root, mask, rules, sandbox } = this
    const openOther = (other: string): Promise<Workspace> => this.open(other)
    return new Workspace({ root, mask, rules, openOther }, await this.files(tree), new Shell(sandbox, tree, mask))
  }

  withSandbox(sandbox: Sandbox | undefined): Workspaces {
    return new Workspaces(this.guard, this.mask, this.rules, sandbox)
  }
}
