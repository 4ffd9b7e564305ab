import { Refusal } from "../../../base/refusal.ts"
import type { RunState } from "../../../log/fold.ts"
import { shortId } from "../change/commits.ts"
import { isIncomplete, type ShownIssue, shownIssues } from "../findings/result.ts"
import { isStanding } from "../findings/verdict.ts"
import type { Review } from "../schema.ts"
import type { Comment, GitHub } from "./api.ts"
import { commentOn, type LineComment } from "./comments.ts"
import { readMarker, withMarker, withStatus } from "./markers.ts"
import { summarise } from "./summary.ts"

/* Brings a pull request up to date with a review. What GitHub already has says what is left to post. */

/** GitHub is slow to take a larger review. Further findings go in the summary. */
const MOST_COMMENTS = 50
const GONE = "**No longer found** by the latest review."
const STATUSES: Partial<Record<ShownIssue["state"], string>> = {
  fixed: "**Fixed.**",
  refuted: "**Withdrawn:** a check refuted it.",
  dismissed: "**Dismissed** by the team.",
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

const isSameText = (a: string, b: string): boolean => a.replaceAll("\r", "").trim() === b.trim()

/** An incomplete review cannot say that a finding is gone, and no later one takes back that it was fixed. */
function markComment(run: RunState<Review>, { body }: Comment): string {
  const issue = shownIssues(run).find(({ id }) => id === readMarker(body))
  if (issue) return withStatus(body, isStanding(issue.state) ? undefined : (STATUSES[issue.state] ?? GONE))
  return isIncomplete(run) || withStatus(body, undefined) !== body ? body : withStatus(body, GONE)
}

export async function planPost(github: GitHub, root: string, run: RunState<Review>): Promise<Post> {
  const [request, login, reviews, onLines] = await Promise.all([
    github.readRequest(),
    github.findOwnLogin(),
    github.listReviews(),
    github.listLineComments(),
  ])
  // A slower review of an older commit must not write over that of a newer one.
  if (request.head.sha !== run.input.tree)
    throw new Refusal(
      `The request has moved on to ${shortId(request.head.sha)}. Run the command again, which pays only for the new edits.`,
    )
  // Anyone can write a marker, and would keep a finding from being posted.
  const isOwn = ({ user }: Comment): boolean => (login ? user?.login === login : user?.type === "Bot")
  const posted = onLines.filter((comment) => isOwn(comment) && !comment.in_reply_to_id && readMarker(comment.body))
  const postedIds = new Set(posted.map(({ body }) => readMarker(body)))
  const fresh = shownIssues(run).filter(({ id, state }) => isStanding(state) && !postedIds.has(id))
  const comments: LineComment[] = []
  const outside: ShownIssue[] = []
  for (const issue of fresh) {
    const comment = comments.length < MOST_COMMENTS ? await commentOn(root, run, issue) : null
    if (comment) comments.push(comment)
    else outside.push(issue)
  }
  const earlier = reviews.find((review) => isOwn(review) && readMarker(review.body) === "summary")
  const summary = summarise(run, outside)
  return {
    url: request.html_url,
    summaryId: earlier?.id,
    summary: earlier && isSameText(earlier.body, summary) ? undefined : summary,
    summaryOfAll: summarise(run, fresh),
    comments,
    marked: posted.flatMap((comment) => {
      const body = markComment(run, comment)
      return body === comment.body ? [] : { id: comment.id, body }
    }),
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
