import { join } from "node:path"
import { plural } from "../../base/text.ts"
import type { Reply } from "../../commands/command.ts"
import type { AfterTurn } from "../../commands/registry.ts"
import { line } from "../../render/blocks.ts"
import { toChat } from "../../render/markdown.ts"
import { commitOf, pathsIn, tryGit } from "../../workspace/git.ts"
import { statOf } from "../../workspace/snapshot.ts"
import { isRaisedAgain } from "./findings/issues.ts"
import { reviewResult, showIssue } from "./findings/result.ts"
import type { Claim } from "./findings/schema.ts"
import { blocks, isAtLeast } from "./findings/verdict.ts"
import { reviewIn, reviewOnce } from "./once.ts"
import { issueBlocks } from "./output/view.ts"

/* `review.auto`: a review after each turn of the agent that changed files. */

/** It differs if a file was written meanwhile, by whatever tool. Null outside git. */
async function stateOfFiles(root: string): Promise<{ head: string | null; files: string } | null> {
  const [status, head] = await Promise.all([
    tryGit(root, ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]),
    commitOf(root, "HEAD"),
  ])
  if (status === null) return null
  const stamps = pathsIn(status).map((entry) => {
    const stat = statOf(join(root, entry.slice(3)))
    return `${entry.slice(3)} ${stat?.size} ${stat?.mtimeMs}`
  })
  return { head, files: stamps.join("\n") }
}

/** Only what blocks anew, or more gravely, is posted. A review that failed says so, since silence would pass for a clean one. */
function newsOf(reply: Reply): string | null {
  const review = reviewIn(reply)
  if (!review || review.pause?.reason === "stopped") return null
  const { known, failOn } = review.input
  const blockedBefore = known.flatMap(({ claims }) => claims.filter((claim) => blocks(claim, failOn)))
  const isRepeat = (old: Claim, claim: Claim): boolean =>
    isAtLeast(old.severity, claim.severity) && isRaisedAgain(old, claim)
  const isNews = (claim: Claim): boolean => blocks(claim, failOn) && !blockedBefore.some((old) => isRepeat(old, claim))
  const fresh = reviewResult(review)
    .issues.filter(({ claims }) => claims.some(isNews))
    .map((issue) => showIssue(issue, failOn))
  const whole = `\`/moot show ${review.id}\``
  if (review.ending && fresh.length)
    return toChat([
      line(`The automatic review found ${plural(fresh.length, "new blocking finding")}. ${whole} has all of it.`),
      ...fresh.flatMap((issue) => issueBlocks(review, issue)),
    ])
  if (review.ending && reviewResult(review).isComplete) return null
  return toChat([line(`The automatic review is incomplete. ${whole} says why.`)])
}

export async function watchTurn(root: string): Promise<AfterTurn | null> {
  const before = await stateOfFiles(root)
  if (!before) return null
  return async (context) => {
    const after = await stateOfFiles(root)
    if (Bun.deepEquals(before, after)) return null
    // What the agent committed is reviewed with the rest.
    const base = before.head && before.head !== after?.head ? before.head : undefined
    return newsOf(await reviewOnce({ base, isAuto: true }, context))
  }
}
