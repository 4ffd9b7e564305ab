import { firstFew, plural } from "../base/text.ts"
import { type RunState, textOf } from "../log/fold.ts"
import { type Block, bullets, prose, section } from "./blocks.ts"
import { excerpt } from "./prose/excerpt.ts"
import { escapeBlockStart } from "./prose/markdown.ts"
import { describeSeatModels, failedTurns, listSeatNames } from "./totals.ts"
import type { ViewedRun } from "./view.ts"

/* The first screen of a result: the verdict, how firm it is, who disagreed, who changed their mind, and what to do next. */

const WHOLE = { chars: 700, lines: 10 }
const EXCERPT_CHARS = { conclusion: 400, reason: 160 }
const SEATS_SHOWN = 3

/** A claim about a seat, followed by how the seat's own words open. */
export function withReason(claim: string, words: string | null): string {
  const opening = excerpt(words ?? "", EXCERPT_CHARS.reason)
  return opening ? `${claim}: “${opening}”` : `${claim}.`
}

/** Why a result is less firm than its count says. */
export function listCautions(state: ViewedRun): string[] {
  const failed = [...new Set(failedTurns(state).map(({ seat }) => seat))]
  const seats = listSeatNames(state)
  const isOneModel = seats.length > 1 && new Set(seats.map((seat) => describeSeatModels(state, seat))).size === 1
  return [
    ...(failed.length && state.ending
      ? [`The result is provisional: ${firstFew(failed, SEATS_SHOWN)} failed, and might have changed it.`]
      : []),
    ...(isOneModel
      ? ["One model held every seat, so its views are not independent. Set `models` to seat others."]
      : []),
  ]
}

/** How firm a summary is, where the seats answered in `batch` and cast no ballots. */
export function withoutVote(state: RunState, batch: string): string {
  const { seats } = state.input
  const answered = seats.filter(({ name }) => textOf(state, `${batch}/${name}`)).length
  return `${answered} of ${plural(seats.length, "seat")} answered. No vote was taken, so this is the judge's own reading of them.`
}

function labelEntries(label: string, entries: readonly string[] = []): string[] {
  const more = entries.length - SEATS_SHOWN
  const shown = entries.slice(0, SEATS_SHOWN).map((entry) => `**${label}:** ${entry}`)
  return more > 0 ? [...shown, `**${label}:** and ${more} more.`] : shown
}

/** A long conclusion would push the rest off the screen, so it opens with an excerpt and follows whole. */
export function leadBlocks(state: ViewedRun): Block[] {
  const lead = state.ending && state.protocol.lead?.(state)
  if (!lead) return []
  const { title, blocks = [], firmness, dissent, changes, next } = lead
  const conclusion = lead.conclusion ?? ""
  const isLong = conclusion.length > WHOLE.chars || conclusion.split("\n").length > WHOLE.lines
  const opening = isLong
    ? `${escapeBlockStart(excerpt(conclusion, EXCERPT_CHARS.conclusion))} (In full below.)`
    : conclusion
  const points = [
    `**How firm:** ${[...firmness, ...listCautions(state)].join(" ")}`,
    ...labelEntries("Disagreed", dissent),
    ...labelEntries("Changed their mind", changes),
    ...(next.length ? [`**Next:** ${next.join(" ")}`] : []),
  ]
  return [
    ...section(title, ...(opening ? [prose(opening)] : []), ...blocks, bullets(points)),
    ...(isLong ? section(`${title} in full`, prose(conclusion)) : []),
  ]
}
