import { oneLine, withoutControls } from "../../../base/text.ts"
import type { RunState } from "../../../log/fold.ts"
import { distinctClaims, isIncomplete, lineInFile, pathInRepository, shownIssues } from "../findings/result.ts"
import { isSerious, isStanding } from "../findings/verdict.ts"
import type { Review, ReviewInput } from "../schema.ts"

/* A review as the commands of a GitHub workflow. Each is one line, and no text can end it or begin another. */

const MESSAGE_CHARS = 3000

const asData = (text: string): string => withoutControls(text).replace(/[%\n\u2028\u2029]/g, encodeURIComponent)
const asProperty = (text: string): string => asData(text).replace(/[:,]/g, encodeURIComponent)

export function annotation(level: string, properties: Record<string, string | number | null>, message: string): string {
  const listed = Object.entries(properties).flatMap(([key, value]) =>
    value ? [`${key}=${asProperty(String(value))}`] : [],
  )
  return `::${level} ${listed.join(",")}::${asData(message.slice(0, MESSAGE_CHARS).toWellFormed())}\n`
}

export function gapAnnotations(leftOut: ReviewInput["leftOut"]): string {
  const gaps = leftOut.filter(({ gap }) => gap)
  return gaps.map(({ path, reason }) => annotation("warning", { file: path, title: "Not reviewed" }, reason)).join("")
}

/** A change can dismiss its own findings, so whoever reads its review has to be told. */
export function listOwnDismissals(dismissals: ReviewInput["dismissals"]): string[] {
  const own = dismissals.filter(({ isOwn }) => isOwn)
  return [
    ...new Set(
      own.map(({ title, file, reason }) => `Dismissed by this change: ${oneLine(title, 200)} (${file}): ${reason}`),
    ),
  ]
}

export function toAnnotations(state: RunState<Review>): string {
  const findings = shownIssues(state)
    .filter(({ state }) => isStanding(state))
    .flatMap(({ members }) => distinctClaims(members).filter(({ state }) => isStanding(state)))
    .map((claim) => {
      const { file, title, severity, why, fix, blocks } = claim
      const level = blocks ? "error" : isSerious(claim) ? "warning" : "notice"
      const message = [why || title, fix && `Fix: ${fix}`].filter(Boolean).join("\n\n")
      const place = { file: pathInRepository(file), line: lineInFile(claim) }
      return annotation(level, { ...place, title: oneLine(`${severity}: ${title}`, 200) }, message)
    })
  const unfinished = annotation("warning", { title: "moot" }, `The review is incomplete. See run ${state.id}.`)
  const dismissed = listOwnDismissals(state.input.dismissals).map((text) =>
    annotation("warning", { title: "moot" }, text),
  )
  // A step shows only its first ten warnings.
  return (
    (isIncomplete(state) ? unfinished : "") +
    dismissed.join("") +
    findings.join("") +
    gapAnnotations(state.input.leftOut)
  )
}
