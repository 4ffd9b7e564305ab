import * as v from "valibot"
import { Refusal } from "../../../base/refusal.ts"
import { firstFew, oneLine, plural } from "../../../base/text.ts"
import type { Context, Reply } from "../../../commands/command.ts"
import { EXIT } from "../../../commands/command.ts"
import { type LoadedRun, quorumOf } from "../../../engine/index.ts"
import { LeftOut } from "../change/schema.ts"
import { requireRepository } from "../change/target.ts"
import { isIncomplete, reviewResult, shownIssues } from "../findings/result.ts"
import { isStanding } from "../findings/verdict.ts"
import type { HookCall } from "../index.ts"
import { reviewIn, reviewOnce } from "../once.ts"
import type { ReviewOrder } from "../prepare.ts"
import type { Review } from "../schema.ts"
import { pushTargets } from "./pushed.ts"

/* The verb `hook`, and what the two git hooks run. */

const NAMES_SHOWN = 3
const TITLE_CHARS = 60

/** Most reviewers, and at least two, read all of the change, nothing blocks, and only providers failed. */
function passesProvisionally(review: LoadedRun<Review>): boolean {
  const { seats, leftOut } = review.input
  const { readers, failed } = reviewResult(review)
  return (
    review.ending?.outcome === "comment" &&
    !leftOut.some(({ gap }) => gap) &&
    readers.length >= quorumOf(seats.length) &&
    readers.length + failed.length === seats.length
  )
}

const NOTHING_NEW = "Nothing new to review."
const Unreviewed = v.object({ left_out: v.array(LeftOut) })

function describeLeftOut(leftOut: readonly LeftOut[]): string[] {
  const paths = leftOut.map(({ path }) => path)
  return paths.length ? [`Left out: ${firstFew(paths, NAMES_SHOWN)}.`] : []
}

function describePass(reply: Reply): string {
  const review = reviewIn(reply)
  if (!review) return [NOTHING_NEW, ...describeLeftOut(v.parse(Unreviewed, reply.json?.()).left_out)].join(" ")
  const { changes, covers, leftOut, dismissals } = review.input
  const own = new Set(dismissals.filter(({ isOwn }) => isOwn).map(({ title }) => `"${oneLine(title, TITLE_CHARS)}"`))
  const issues = shownIssues(review)
  const standing = issues.filter(({ state }) => isStanding(state)).length
  const dismissed = issues.filter(({ state }) => state === "dismissed").length
  const failed = firstFew(reviewResult(review).failed, NAMES_SHOWN) || "a check"
  const verdict = isIncomplete(review) ? `Provisional pass, since ${failed} failed` : standing ? "Pass" : "Approve"
  const notes = [
    ...(standing ? [`${plural(standing, "finding")} standing, none blocking.`] : []),
    ...(dismissed ? [`${dismissed} dismissed.`] : []),
    ...(own.size ? [`The change dismisses ${firstFew([...own], NAMES_SHOWN)}.`] : []),
    ...describeLeftOut(leftOut),
    ...review.input.notices,
  ]
  return [`${verdict}: ${plural(changes.length, "file")}, ${covers}.`, ...notes, `\`moot show ${review.id}\``].join(" ")
}

async function listOrders({ action, remote }: HookCall, context: Context): Promise<ReviewOrder[]> {
  if (action === "pre-commit") return [{ staged: true }]
  // In the shell the input is still to be read. In OpenCode it has come along as an attachment.
  const [attached] = context.attached?.flatMap((wanted) => ("bytes" in wanted ? wanted.bytes : [])) ?? []
  const input = String((await context.readInput?.()) ?? attached ?? "")
  return (await pushTargets(context.project.root, remote, input, context.env)).map((target) => ({ target }))
}

/** A pass is one line. Anything else is the whole result, and stops git. */
async function runHook(call: HookCall, context: Context): Promise<Reply> {
  requireRepository(context.project.root)
  const passed: string[] = []
  const { readInput: _, attached: __, ...withoutInput } = context
  for (const order of await listOrders(call, context)) {
    const reply = await reviewOnce({ ...order, failOn: call.failOn, isAuto: true }, withoutInput)
    const review = reviewIn(reply)
    if (reply.exit !== EXIT.ok && !(review && passesProvisionally(review))) return reply
    passed.push(describePass(reply))
  }
  return { text: `moot: ${oneLine([...new Set(passed)].join(" ")) || NOTHING_NEW}\n`, isVerbatim: true }
}

export async function hook(call: HookCall, context: Context): Promise<Reply> {
  const { action, remote } = call
  if (remote && action !== "pre-push") throw new Refusal(`Unexpected "${remote}". Only pre-push takes a remote.`)
  if (action === "install") return (await import("./install.ts")).installHooks(context.project.root, call)
  if (action === "uninstall") return (await import("./install.ts")).uninstallHooks(context.project.root)
  return runHook(call, context)
}
