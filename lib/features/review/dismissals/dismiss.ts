import { join } from "node:path"
import { Refusal, unknownChoice } from "../../../base/refusal.ts"
import { oneLine } from "../../../base/text.ts"
import type { Context, Reply } from "../../../commands/context.ts"
import type { Change } from "../../../config/edit.ts"
import { edited } from "../../../config/edit.ts"
import { readSettingsText } from "../../../config/jsonc.ts"
import { Journal } from "../../../engine/journal.ts"
import type { LoadedRun } from "../../../engine/protocol.ts"
import { isRunOf } from "../../../engine/protocol.ts"
import type { RunStore } from "../../../engine/store.ts"
import { openRuns } from "../../../engine/store.ts"
import { writeFault } from "../../../log/database.ts"
import type { Kinded } from "../../../log/events.ts"
import { line } from "../../../render/blocks.ts"
import { toChat } from "../../../render/markdown.ts"
import { knownSecrets } from "../../../workspace/mask/known.ts"
import { Mask } from "../../../workspace/mask/mask.ts"
import { replaceFiles } from "../../../workspace/write.ts"
import { wordingOf } from "../findings/issues.ts"
import { checkedIssues } from "../findings/result.ts"
import type { DismissCall } from "../index.ts"
import type { Dismissal, Review } from "../schema.ts"
import { REVIEW } from "../schema.ts"
import { DISMISSED_FILE, dismissalsIn } from "./file.ts"

const WORDING_CHARS = 500
const MOST_WORDINGS = 4

function reviewMeant(runs: RunStore, name: string | undefined): LoadedRun<Review> {
  const run = name ? runs.read(name) : runs.of(REVIEW).find(({ foreign }) => !foreign)
  if (!run) throw new Refusal("There is no review yet. Start one with `moot review`.")
  if (!isRunOf(REVIEW, run)) throw new Refusal(`Run ${run.id} is not a code review.`)
  if (!run.ending) throw new Refusal(`Review ${run.id} has not finished. Name another with --run.`)
  if (!run.input.covers)
    throw new Refusal(`Review ${run.id} does not say where its findings' code is. Review again first.`)
  return run
}

export async function dismiss({ finding, reason, run }: DismissCall, context: Context): Promise<Reply> {
  using runs = await openRuns(context)
  const state = reviewMeant(runs, run)
  const issues = checkedIssues(state)
  const issue = issues.find(({ number, id }) => String(number) === finding.replace(/^#/, "") || id === finding)
  if (!issue)
    throw unknownChoice(
      `finding of review ${state.id}`,
      finding,
      issues.map(({ number }) => String(number)),
    )

  const { id, members } = issue
  const [lead] = members
  const { file, title, anchor } = lead
  const path = join(context.project.root, DISMISSED_FILE)
  const known = dismissalsIn(readSettingsText(path))
  // Wordings of other lines may be other faults, which the user has not seen in full.
  const wordings = members
    .filter((member) => member.line === lead.line)
    .map((member) => oneLine(wordingOf(member), WORDING_CHARS))
  const mask = new Mask(await knownSecrets(context.project, context.env))
  const entry: Dismissal = {
    id,
    file,
    line: lead.line,
    title,
    reason: mask.apply(reason.trim()),
    wordings: wordings.slice(0, MOST_WORDINGS),
    anchor,
  }
  const at = known.findIndex((other) => other.id === id)
  const change: Change = known.length ? [["dismissed", at], entry] : [["dismissed"], [entry]]
  replaceFiles([[path, edited(path, [change])]])

  const key = `dismissal/${id}`
  if (!state.decisions.has(key) && !writeFault(runs.log.path))
    new Journal(runs.log, state).append({ type: "decision.made", key, decision: { kind: "dismissal", id } as Kinded })
  return {
    text: toChat([
      line(`Dismissed finding ${issue.number}: ${oneLine(title, 200)}`),
      line(`It blocks no more, until its code changes. Commit ${DISMISSED_FILE} to share that with your team.`),
    ]),
    json: () => ({ run: state.id, ...entry }),
  }
}
