import { messageOf, Refusal } from "../../../base/refusal.ts"
import { plural } from "../../../base/text.ts"
import { type Context, EXIT, type Reply } from "../../../commands/command.ts"
import { type LoadedRun, openRuns } from "../../../engine/index.ts"
import { decisionsOf } from "../../../log/fold.ts"
import { type Block, code, heading, line, section } from "../../../render/blocks.ts"
import { toChat } from "../../../render/markdown.ts"
import type { Subject } from "../change/collect.ts"
import type { Target } from "../change/schema.ts"
import { annotation } from "../output/github.ts"
import { REVIEW, type Review } from "../schema.ts"
import type { GitHub } from "./api.ts"
import { type Post, planPost, sendPost } from "./post.ts"
import { describeNothing, describeRun } from "./postable.ts"

/* What `--post` adds to a review's reply. */

const RECENT_REVIEWS = 50
const MAY_NOT_WRITE = " The token needs the permission `pull-requests: write`, which a workflow from a fork never has."

function listParts({ summary, summaryId, comments, marked }: Post): string[] {
  return [
    ...(summary ? [summaryId === undefined ? "the summary" : "an update of the summary"] : []),
    ...(comments.length ? [plural(comments.length, "new comment")] : []),
    ...(marked.length ? [`an update of ${plural(marked.length, "comment")}`] : []),
  ]
}

function addToReply(reply: Reply, blocks: Block[], json: object): Reply {
  return {
    ...reply,
    text: `${reply.text}\n${toChat(blocks)}`,
    json: () => ({ ...(reply.json?.() as object), post: json }),
  }
}

/** A dry run calls no model, so it can show the posts only of a commit that has been reviewed. */
async function preview(reply: Reply, context: Context, github: GitHub, { to }: Target): Promise<Reply> {
  using runs = await openRuns(context)
  const run = runs
    .of(REVIEW)
    .take(RECENT_REVIEWS)
    .find(({ input, ending, foreign }) => ending && !foreign && input.tree === to && input.isRequest)
  // A dismissal takes effect only in the next review.
  if (!run || decisionsOf(run, "dismissal").length > 0) {
    const said =
      "One review: a summary, and a comment on each finding's line. To see their texts, review without --post first."
    return addToReply(reply, section("What would be posted", line(said)), { posted: false })
  }
  const post = await planPost(github, context.project.root, describeRun(run))
  const { url, summary, comments, marked } = post
  const blocks = section(
    "What would be posted",
    line(`On ${url}, from review ${run.id}: ${listParts(post).join(", ") || "nothing, since it is up to date"}.`),
    ...(summary ? [heading(3, "The summary"), code("", summary)] : []),
    ...comments.flatMap(({ path, line: at, body }) => [heading(3, `On ${path}:${at}`), code("", body)]),
    ...marked.flatMap(({ id, body }) => [heading(3, `In place of comment ${id}`), code("", body)]),
  )
  return addToReply(reply, blocks, { posted: false, url, summary: summary ?? null, comments, marked })
}

async function postReview(
  context: Context,
  github: GitHub,
  subject: Subject,
  run: LoadedRun<Review> | null,
): Promise<Post> {
  if (run && !run.ending) throw new Refusal("The review is paused. Resume it, and run this command again.")
  const review = run ? describeRun(run) : describeNothing(subject)
  return sendPost(github, review.commit, await planPost(github, context.project.root, review))
}

/** Whatever goes wrong on GitHub, the review is in the log and in the reply. */
export async function withPost(
  reply: Reply,
  context: Context,
  subject: Subject,
  run: LoadedRun<Review> | null,
): Promise<Reply> {
  const github = subject.target.request?.github
  if (!github) return reply
  if (context.runFlags?.dryRun) return preview(reply, context, github, subject.target)
  const tell = (level: string, said: string, json: object): Reply => ({
    ...addToReply(reply, [line(said)], json),
    ...(reply.isVerbatim && { text: annotation(level, { title: "moot" }, said) + reply.text }),
  })
  try {
    const post = await postReview(context, github, subject, run)
    const parts = listParts(post).join(", ")
    const said = parts ? `Posted on ${post.url}: ${parts}.` : `${post.url} is up to date, so nothing was posted.`
    return tell("notice", said, {
      posted: true,
      url: post.url,
      comments: post.comments.length,
      marked: post.marked.length,
    })
  } catch (error) {
    const isForbidden = error instanceof Error && "status" in error && (error.status === 403 || error.status === 404)
    const cause = messageOf(error) + (isForbidden ? MAY_NOT_WRITE : "")
    const said = `${run ? `Review ${run.id} is in the log, but it` : "The result"} was not posted in full. ${cause}`
    return { ...tell("warning", said, { posted: false, error: cause }), exit: reply.exit || EXIT.incomplete }
  }
}
