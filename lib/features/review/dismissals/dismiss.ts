import { join } from "node:path"
import { Refusal, unknownChoice } from "../../../base/refusal.ts"
import { oneLine } from "../../../base/text.ts"
import type { Context, Reply } from "../../../commands/command.ts"
import { edited, type SettingEdit } from "../../../config/edit.ts"
import { readSettingsText } from "../../../config/jsonc.ts"
import { isRunOf, Journal, type LoadedRun, openRuns, type RunStore } from "../../../engine/index.ts"
import { writeFault } from "../../../log/database.ts"
import type { RunEvent } from "../../../log/events.ts"
import { line } from "../../../render/blocks.ts"
import { toChat } from "../../../render/markdown.ts"
import { knownSecrets } from "../../../workspace/mask/known.ts"
import { Mask } from "../../../workspace/mask/mask.ts"
import { replaceFiles } from "../../../workspace/write.ts"
import { type ShownClaim, type ShownIssue, shownIssues } from "../findings/result.ts"
import type { DismissCall } from "../index.ts"
import { REVIEW, type Review } from "../schema.ts"
import { DISMISSED_FILE, parseDismissals } from "./file.ts"
import { isSameEntry, wordClaim } from "./match.ts"
import type { Dismissal } from "./schema.ts"

function findReview(runs: RunStore, name: string | undefined): LoadedRun<Review> {
  const run = name ? runs.read(name) : runs.of(REVIEW).find(({ foreign }) => !foreign)
  if (!run) throw new Refusal("There is no review yet. Start one with `moot review`.")
  if (!isRunOf(REVIEW, run)) throw new Refusal(`Run ${run.id} is not a code review.`)
  if (!run.ending) throw new Refusal(`Review ${run.id} has not finished. Name another with --run.`)
  if (!run.input.step)
    throw new Refusal(`Review ${run.id} is from a version that did not show every claim. Review again first.`)
  return run
}

function findIssues(run: LoadedRun<Review>, named: string): ShownIssue[] {
  const issues = shownIssues(run)
  if (issues.length === 0) throw new Refusal(`Review ${run.id} has no findings. Name another with --run.`)
  const found = (named.match(/[^\s,#]+/g) ?? [named]).map((name, index) => {
    const issue = issues.find(({ number, id }) => String(number) === name || id === name)
    if (issue?.state === "fixed") throw new Refusal(`Finding ${name} is fixed, so there is nothing to dismiss.`)
    if (issue) return issue
    const numbers = issues.map(({ number }) => String(number))
    const { message } = unknownChoice(`finding of review ${run.id}`, name, numbers)
    throw new Refusal(index ? `${message} If the reason begins with it, put the reason in quotes.` : message)
  })
  return [...new Set(found)]
}

/** An entry for the same claim on the same code gets the new reason. No other is touched. */
function writeEntries(path: string, entries: readonly Dismissal[]): void {
  const all = parseDismissals(readSettingsText(path))
  const isEmpty = all.length === 0
  const changes = entries.map((entry): SettingEdit => {
    const same = all.findIndex((other) => isSameEntry(other, entry))
    return [["dismissed", same < 0 ? all.push(entry) - 1 : same], entry]
  })
  replaceFiles([[path, edited(path, isEmpty ? [[["dismissed"], all]] : changes)]])
}

/** For `stats`, which counts a dismissal in the review where the user made it. */
function noteInLog(runs: RunStore, run: LoadedRun<Review>, issues: readonly ShownIssue[]): void {
  const fresh = issues.filter(({ id, state }) => state !== "dismissed" && !run.decisions.has(`dismissal/${id}`))
  const decisions = fresh.map(({ id }) => ({ kind: "dismissal", id }))
  const events = decisions.map(
    (decision): RunEvent => ({ type: "decision.made", key: `dismissal/${decision.id}`, decision }),
  )
  if (events.length && !writeFault(runs.log.path)) new Journal(runs.log, run).append(...events)
}

export async function dismiss({ finding, reason: given, run: name }: DismissCall, context: Context): Promise<Reply> {
  using runs = await openRuns(context)
  const run = findReview(runs, name)
  const issues = findIssues(run, finding)
  const mask = new Mask(await knownSecrets(context.project, context.env))
  const reason = mask.apply(given.trim().replace(/^"([^"]+)"$/, "$1"))
  const toEntry = (id: string, claim: ShownClaim): Dismissal => {
    const { file, line, title, anchor } = claim
    return { id, file, line, title, reason, wordings: [wordClaim(claim)], anchor }
  }
  const dismissed = issues.flatMap((issue) =>
    issue.members
      .filter(({ state }) => state !== "fixed")
      .map((claim) => ({ number: issue.number, entry: toEntry(issue.id, claim) })),
  )
  const entries = dismissed.map(({ entry }) => entry)
  writeEntries(join(context.project.root, DISMISSED_FILE), entries)
  noteInLog(runs, run, issues)

  const said = dismissed.map(({ number, entry }) => `Dismissed finding ${number}: ${oneLine(entry.title, 200)}`)
  const advice = `A dismissal holds until its code changes. Commit ${DISMISSED_FILE} to share it with your team.`
  return { text: toChat([...new Set(said), advice].map(line)), json: () => ({ run: run.id, ...entries[0], entries }) }
}
