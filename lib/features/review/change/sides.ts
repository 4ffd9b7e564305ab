import type { WorkTreeSnapshot } from "./snapshot.ts"

/** What a review is of: the step from one state of the files to another, however the user pointed at them. */
export interface Target {
  /** Each is a commit or a tree. */
  from: string
  to: string
  /** The change's commits, as arguments of `git log`, with the last commit first. Empty if it has none. */
  commits: string[]
  /** Where the reviewers take the instructions and house rules from. Null is the work tree. */
  rulesAt: string | null
  /** For the result. */
  name: string
  remarks: string[]
  /** If `to` is a snapshot of the work tree. */
  workTree?: WorkTreeSnapshot
}
