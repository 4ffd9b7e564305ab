import { isRunOf } from "../../../engine/protocol.ts"
import type { RunStore } from "../../../engine/store.ts"
import type { RunState } from "../../../log/fold.ts"
import { decisionsOf } from "../../../log/fold.ts"
import { failedTurns } from "../../../render/totals.ts"
import { changedSince } from "../change/later.ts"
import type { ReviewedCode } from "../change/reviewed-code.ts"
import { anchorAt, lineOfAnchor } from "../findings/anchor.ts"
import type { CheckedIssue } from "../findings/result.ts"
import { checkedIssues } from "../findings/result.ts"
import { isBlocking } from "../findings/verdict.ts"
import type { Claim, Issue, Review, ReviewInput } from "../schema.ts"
import { REVIEW } from "../schema.ts"

/* What a review takes over from the earlier ones of its series. */

const RECHECK_LINES = 15
const MOST_RUNS = 20

/** Reviews build on each other only if the same models were asked the same thing in the same way. */
export function memoryKey(series: string, input: ReviewInput, scope: unknown): string {
  const models = input.seats.map((seat) => seat.models[0])
  const { topic, files, images, instructions, tools, checksAll } = input
  const terms = [series, scope, models, topic, files, images, instructions, tools, checksAll]
  return Bun.SHA256.hash(JSON.stringify(terms), "hex").slice(0, 24)
}

const wasRead = (run: RunState<Review>): boolean =>
  failedTurns(run).length === 0 && !decisionsOf(run, "checks")[0]?.unread

/** A finding of an earlier review, at the line where its code is now. */
function carried(issue: CheckedIssue, since: string, input: ReviewInput, code: ReviewedCode): Issue[] {
  const claims = issue.members.flatMap(({ state, blocks: _, checker: __, evidence: ___, ...claim }): Claim[] => {
    if (state === "refuted" || state === "fixed") return []
    const file = input.changes.find(({ oldPath }) => oldPath === claim.file)?.path ?? claim.file
    const line = claim.anchor ? lineOfAnchor(code.hashes(file), claim.anchor, claim.line) : claim.line
    const isGone = claim.anchor ? line === null : !input.changes.some(({ path }) => path === file)
    // Whether a blocking fault went with its code is for a model to say.
    const isFixed = isGone && (!isBlocking(claim) || claim.certain)
    const standing = isFixed ? "fixed" : state === "dismissed" ? (claim.standing ?? "unchecked") : state
    const moved = { ...claim, file, line: line ?? claim.line }
    const anchor = isGone ? anchorAt(code.hashes(file), moved.line, claim.quote) : claim.anchor
    const wasDismissed = state === "dismissed" || claim.wasDismissed
    return [
      {
        ...moved,
        anchor,
        id: issue.id,
        standing,
        since: claim.since ?? since,
        wasDismissed,
        dismissed: undefined,
        checkedIn: undefined,
      },
    ]
  })
  const [lead, ...rest] = claims
  return lead ? [[isBlocking(lead) ? { ...lead, code: code.around(lead, RECHECK_LINES) } : lead, ...rest]] : []
}

/** Undefined for the first review of a series, and for one whose house rules have changed. */
export function earlierReviews(
  runs: RunStore,
  input: ReviewInput,
  touched: ReadonlySet<string>,
  code: ReviewedCode,
): ReviewInput["later"] {
  const finished = runs
    .readable(runs.log.startedWith("memory", input.memory ?? "").slice(0, MOST_RUNS))
    .filter((run) => isRunOf(REVIEW, run))
    .filter(({ ending, foreign, parent }) => ending !== null && !foreign && !parent)
  const { value: latest } = finished.next()
  if (!latest || latest.input.rules !== input.rules) return undefined
  // What a review left unread must be read now, so only a whole one marks how far the reading has come.
  const read = wasRead(latest) ? latest : finished.find((run) => wasRead(run) && run.input.rules === input.rules)
  const isSameStart = read?.input.from === input.from
  const delta = changedSince(read?.input.changes ?? [], input.changes, (path) => isSameStart && !touched.has(path))
  const issues = checkedIssues(latest).map((issue) => withDismissalNoted(issue, latest))
  return {
    after: latest.id,
    delta,
    isUnchanged: delta.length === 0 && isSameStart && read === latest,
    carried: issues.flatMap((issue) => carried(issue, latest.id, input, code)),
  }
}

/** So that `stats` counts a dismissal once. */
function withDismissalNoted(issue: CheckedIssue, run: RunState<Review>): CheckedIssue {
  const [lead, ...rest] = issue.members
  return run.decisions.has(`dismissal/${issue.id}`)
    ? { ...issue, members: [{ ...lead, wasDismissed: true }, ...rest] }
    : issue
}
