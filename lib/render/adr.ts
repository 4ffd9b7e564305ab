import { Refusal } from "../base/refusal.ts"
import { oneLine } from "../base/text.ts"
import { bullets, heading, line, prose, section } from "./blocks.ts"
import { toMarkdown } from "./markdown.ts"
import { isProvisional, statusText } from "./result.ts"
import { seatAndModel } from "./totals.ts"
import { type DecisionRecord, type ViewedRun, verdictOf } from "./view.ts"

/** The record of a run that chose among nothing. */
export const PROPOSAL: DecisionRecord = {
  options: [{ name: "The answer below", reasons: [] }],
  outcome: "The answer below is a proposal. No group has approved it.",
  dissent: [],
}

/** A decision record in MADR form. Its status is always "proposed": accepting it is for people. */
export function toAdr(state: ViewedRun): string {
  const verdict = state.ending?.result && verdictOf(state)
  if (!verdict)
    throw new Refusal(
      `Run ${state.id} has no verdict to record. ${state.ending ? "Export it as md instead." : "Resume it first."}`,
    )
  const { topic, context, notes, seats } = state.input
  const { options, outcome, dissent } = state.protocol.record?.(state) ?? PROPOSAL
  const consulted = seats.map(({ name }) => oneLine(seatAndModel(state, name)))
  const head = `---\nstatus: proposed\ndate: ${new Date(state.createdAt).toISOString().slice(0, 10)}\nconsulted: ${JSON.stringify(consulted)}\n---\n\n`
  const body = toMarkdown([
    heading(1, oneLine(topic, 120)),
    ...section("Context and Problem Statement", ...[topic, context, ...notes].filter(Boolean).map(prose)),
    ...section("Considered Options", bullets(options.map(({ name }) => name))),
    ...section("Decision Outcome", line(outcome), prose(verdict)),
    ...section(
      "Pros and Cons of the Options",
      ...options.flatMap(({ name, reasons }) => (reasons.length ? [heading(3, name), ...reasons] : [])),
    ),
    ...section(
      "More Information",
      line(
        `Models wrote this in run ${state.id}, which ended as ${statusText(state)}.${isProvisional(state) ? " A seat failed along the way." : ""} \`moot replay ${state.id}\` shows every turn.`,
      ),
      ...state.annotations.flatMap(({ lines }) => lines.map(line)),
      ...(dissent.length ? [heading(3, "Dissent"), ...dissent] : []),
    ),
  ])
  return head + body
}
