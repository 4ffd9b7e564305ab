import * as v from "valibot"
import { Count } from "../../../log/input.ts"
import type { WorkTreeSnapshot } from "../../../workspace/snapshot.ts"
import type { GitHub, PullRequest } from "../github/api.ts"

export const ChangedFile = v.object({
  path: v.string(),
  patch: v.string(),
  /** Where it was, if the change moves it. */
  oldPath: v.optional(v.string()),
})
export type ChangedFile = v.InferOutput<typeof ChangedFile>

/** A `gap` is code that should have been reviewed, unlike a secret or a lock file. */
export const LeftOut = v.object({ path: v.string(), reason: v.string(), gap: v.boolean() })
export type LeftOut = v.InferOutput<typeof LeftOut>

/** Stands in place of a file's path. */
export const COMMIT_MESSAGE = "(a commit message)"

/** One that the change adds. */
export const Credential = v.object({
  file: v.string(),
  line: Count,
  quote: v.string(),
  kind: v.string(),
  /** Otherwise it is an ordinary finding, which a checker rules on. */
  isCertain: v.optional(v.boolean(), true),
  /** A short hash of its value, where the reviewers do not get its line. */
  fingerprint: v.optional(v.string()),
  /** The commit that adds it, if a later one takes it out. */
  commit: v.optional(v.string()),
})
export type Credential = v.InferOutput<typeof Credential>

/** Two commits or trees. */
export interface Sides {
  from: string
  to: string
}

/** What a review is of: the step from one state of the files to another, however the user pointed at them. */
export interface Target extends Sides {
  /** The change's commits, as arguments of `git log`, with the last commit first. Empty if it has none. */
  commits: string[]
  /** Where the reviewers take the instructions and house rules from. Null is the work tree. */
  rulesAt: string | null
  /** For the result. */
  name: string
  remarks: string[]
  /** If `to` is a snapshot of the work tree. */
  workTree?: WorkTreeSnapshot
  /** If it is a pull request. It is empty unless GitHub has answered. */
  request?: { github?: GitHub; details?: PullRequest } | undefined
}
