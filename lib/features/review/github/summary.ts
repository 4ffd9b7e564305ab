import { oneLine, plural, words } from "../../../base/text.ts"
import { pack } from "../../../base/tokens.ts"
import { bullets, heading, line, table } from "../../../render/blocks.ts"
import { toComment } from "../../../render/markdown.ts"
import { describePlace, type ShownIssue } from "../findings/result.ts"
import { isStanding } from "../findings/verdict.ts"
import { listOwnDismissals } from "../output/github.ts"
import { findingBlocks } from "./comments.ts"
import { withMarker } from "./markers.ts"
import type { Postable } from "./postable.ts"

/** GitHub takes 65,536 characters in all. */
const OUTSIDE_CHARS = 35_000
const MOST_ROWS = 60
const REMARKS_SHOWN = 10

function keepFirst(remarks: readonly string[]): string[] {
  const more = remarks.length - REMARKS_SHOWN
  return [...remarks.slice(0, REMARKS_SHOWN), ...(more > 0 ? [`And ${more} more of those.`] : [])]
}

function describeVerdict({ isIncomplete }: Postable, standing: readonly ShownIssue[]): string {
  const blocking = standing.filter(({ blocks }) => blocks).length
  const found = standing.length
    ? `${plural(standing.length, "finding")}, ${blocking || "none"} blocking`
    : "no finding stands"
  return `Moot's review: ${found}${isIncomplete ? ", and it is incomplete" : ""}`
}

/** It says nothing of the run itself, so that the same findings on the same commit give the same text. */
export function summarise(review: Postable, outside: readonly ShownIssue[]): string {
  const { issues, leftOut, dismissals, scope } = review
  const standing = issues.filter(({ state }) => isStanding(state))
  const rows = standing
    .slice(0, MOST_ROWS)
    .map(({ number, title, state, proved, members: [lead] }) => [
      `${number}. ${oneLine(title, 120)}`,
      lead.severity,
      oneLine(describePlace(lead), 150),
      proved ? "proved" : words(state),
    ])
  const gaps = leftOut
    .filter(({ gap }) => gap)
    .map(({ path, reason }) => oneLine(`Not reviewed: ${path}: ${reason}`, 200))
  const dismissed = listOwnDismissals(dismissals).map((text) => oneLine(text, 300))
  const opening = toComment([
    heading(3, describeVerdict(review, standing)),
    line(scope),
    ...(rows.length ? [table(["Finding", "Severity", "Where", "Standing"], rows)] : []),
    bullets([...keepFirst(dismissed), ...keepFirst(gaps)]),
  ])
  const texts = outside.map((issue) =>
    toComment([...findingBlocks(issue), line(`At ${oneLine(describePlace(issue.members[0]), 200)}`)]),
  )
  const [shown = []] = pack(texts, OUTSIDE_CHARS, ({ length }) => length)
  const isCut = shown.length < texts.length || rows.length < standing.length
  const rest = [
    ...(shown.length ? ["#### Outside the diff\n"] : []),
    ...shown,
    ...(isCut ? ["The rest does not fit here. `moot show` has all of it.\n"] : []),
  ]
  return withMarker("summary", [opening, ...rest].join("\n"))
}
