import { Refusal } from "../../../base/refusal.ts"
import { shortId } from "../change/commits.ts"
import type { ShownIssue } from "../findings/result.ts"
import { isStanding } from "../findings/verdict.ts"
import type { Comment, GitHub, PostedComment } from "./api.ts"
import { commentOn, describeFinding, type LineComment } from "./comments.ts"
import { hasStatus, readHeadline, readMarker, withMarker, withStatus } from "./markers.ts"
import type { Postable } from "./postable.ts"
import { summarise } from "./summary.ts"

/* Brings a pull request up to date with a review. What GitHub already has says what is left to post. */

/** GitHub is slow to take a larger review. Further findings go in the summary. */
const MOST_COMMENTS = 50
const GONE = "**No longer found** by the latest review."
const STATUSES: Partial<Record<ShownIssue["state"], string>> = {
  fixed: "**Fixed.**",
  refuted: "**Withdrawn:** a check refuted it.",
  dismissed: "**Dismissed** in `.opencode/moot-dismissed.json`.",
}

export interface Post {
  url: string
  /** The review that holds the summary, if one does. */
  summaryId: number | undefined
  /** Undefined if it stands there already. */
  summary: string | undefined
  /** For the case that GitHub refuses a comment's line. */
  summaryOfAll: string
  comments: LineComment[]
  marked: { id: number; body: string }[]
}

const isSameText = (a: string, b: string): boolean => a.replaceAll("\r", "").trim() === b.replaceAll("\r", "").trim()

const readTitle = (body: string): string => readHeadline(body).replace(/^.*?:\*\* /, "")

/** A finding's id goes by its line, and another log may give it to another fault there, so the title is asked first. */
function matchComments(
  issues: readonly ShownIssue[],
  posted: readonly PostedComment[],
): Map<ShownIssue, PostedComment> {
  const hasId = (issue: ShownIssue, { body }: PostedComment): boolean => readMarker(body) === issue.id
  const hasTitle = (issue: ShownIssue, { body, path }: PostedComment): boolean =>
    path === issue.members[0].file && readTitle(body) === readTitle(describeFinding(issue))
  // A fault that comes back at another line needs a comment there.
  const isClosedElsewhere = ({ state, members: [lead] }: ShownIssue, { body, line }: PostedComment): boolean =>
    isStanding(state) && hasStatus(body) && line !== lead.line
  const matches = new Map<ShownIssue, PostedComment>()
  const left = new Set(posted.toReversed())
  for (const tests of [[hasId, hasTitle], [hasTitle], [hasId]]) {
    for (const issue of issues.filter((each) => !matches.has(each))) {
      const found = left
        .values()
        .find((comment) => tests.every((fits) => fits(issue, comment)) && !isClosedElsewhere(issue, comment))
      if (found && left.delete(found)) matches.set(issue, found)
    }
  }
  return matches
}

/** What a posted comment should say now. An incomplete review cannot say that a finding is gone. */
async function reviseComment(
  root: string,
  review: Postable,
  posted: PostedComment,
  issue: ShownIssue | undefined,
): Promise<string> {
  const { body } = posted
  if (!issue) return review.isIncomplete || hasStatus(body) ? body : withStatus(body, GONE)
  if (!isStanding(issue.state)) return withStatus(body, STATUSES[issue.state] ?? GONE)
  const plain = describeFinding(issue)
  if (readHeadline(plain) === readHeadline(body)) return withStatus(body, undefined)
  // A suggestion replaces the comment's own lines, which cannot be changed.
  const fresh = await commentOn(root, review, issue)
  return fresh && fresh.line === posted.line && fresh.start_line === (posted.start_line ?? undefined)
    ? fresh.body
    : plain
}

export async function planPost(github: GitHub, root: string, review: Postable): Promise<Post> {
  const [request, login, reviews, onLines] = await Promise.all([
    github.readRequest(),
    github.findOwnLogin(),
    github.listReviews(),
    github.listLineComments(),
  ])
  // A slower review of an older commit must not write over that of a newer one.
  if (request.head.sha !== review.commit)
    throw new Refusal(
      `The request has moved on to ${shortId(request.head.sha)}. Run the command again, which pays only for the new edits.`,
    )
  // Anyone can write a marker, and would keep a finding from being posted.
  const isOwn = ({ user }: Comment): boolean => (login ? user?.login === login : user?.type === "Bot")
  const posted = onLines.filter((comment) => isOwn(comment) && !comment.in_reply_to_id && readMarker(comment.body))
  const matches = matchComments(review.issues, posted)
  const standing = review.issues.filter(({ state }) => isStanding(state))
  const fresh = standing.filter((issue) => !matches.has(issue))
  const room = MOST_COMMENTS - (standing.length - fresh.length)
  const comments: LineComment[] = []
  const outside: ShownIssue[] = []
  for (const issue of fresh) {
    const comment = comments.length < room ? await commentOn(root, review, issue) : null
    if (comment) comments.push(comment)
    else outside.push(issue)
  }
  const earlier = reviews.find((each) => isOwn(each) && readMarker(each.body) === "summary")
  const summary = summarise(review, outside)
  const marked: Post["marked"] = []
  for (const comment of posted) {
    const body = await reviseComment(
      root,
      review,
      comment,
      review.issues.find((issue) => matches.get(issue) === comment),
    )
    if (!isSameText(comment.body, body)) marked.push({ id: comment.id, body })
  }
  return {
    url: request.html_url,
    summaryId: earlier?.id,
    summary: earlier && isSameText(earlier.body, summary) ? undefined : summary,
    summaryOfAll: summarise(review, fresh),
    comments,
    marked,
  }
}

async function send(github: GitHub, commit: string, { summaryId, summary, comments }: Post): Promise<void> {
  if (summaryId === undefined) return github.createReview(commit, summary ?? "", comments)
  const note = withMarker("more", `New findings at ${shortId(commit)}. The summary above is up to date.`)
  if (comments.length) await github.createReview(commit, note, comments)
  if (summary) await github.updateReview(summaryId, summary)
}

/** It returns what was really posted. */
export async function sendPost(github: GitHub, commit: string, planned: Post): Promise<Post> {
  let post = planned
  await send(github, commit, post).catch((error: unknown) => {
    const isLineRefused =
      error instanceof Error && "status" in error && error.status === 422 && post.comments.length > 0
    if (!isLineRefused) throw error
    post = { ...post, comments: [], summary: post.summaryOfAll }
    return send(github, commit, post)
  })
  for (const { id, body } of post.marked) await github.updateLineComment(id, body)
  return post
}
