import { memoised } from "../base/memoised.ts"
import { commitOf } from "./git.ts"
import type { Guard } from "./guard.ts"
import type { Mask } from "./mask/mask.ts"
import { type OpenFiles, WorkTreeFiles } from "./sources/open-files.ts"
import { SnapshotFiles } from "./sources/snapshot-files.ts"
import { TreeFiles } from "./sources/tree-files.ts"
import { type SearchRules, Workspace } from "./workspace.ts"

/** Opens the states of the project that seats work on: the work tree, a commit, or a snapshot. */
export class Workspaces {
  readonly root: string

  constructor(
    private readonly guard: Guard,
    readonly mask: Mask,
    private readonly rules: SearchRules,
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
    return new Workspace(this.root, await this.files(tree), this.mask, this.rules)
  }
}
