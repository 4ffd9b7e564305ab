import { duration, oneLine, plural, words } from "../base/text.ts"
import type { LoggedEvent } from "../log/events.ts"
import { type Block, heading, line, prose } from "./blocks.ts"
import { failureLabel } from "./failures.ts"
import { cost, modelName } from "./totals.ts"
import type { ViewedRun } from "./view.ts"

/** What one event shows. */
interface Entry {
  seq: number
  at: number
  /** One line, also used as progress. */
  title: string
  /** Only an answered turn has one, and gets a heading. Everything else is a remark between turns. */
  detail?: string
  /** What a model or the user wrote, if anything. */
  text: string
}

function turnTitle(state: ViewedRun, key: string): string {
  const turn = state.turns.get(key)
  if (!turn) return key
  if (state.protocol.describeTurn) return state.protocol.describeTurn(turn, state)
  return `${turn.round ? `Round ${turn.round}, ${turn.phase}` : turn.phase.replace(/^./, (first) => first.toUpperCase())}: ${turn.seat}`
}

export function timelineEntry(state: ViewedRun, event: LoggedEvent): Entry | null {
  const { seq, at } = event
  const remark = (title: string, text = ""): Entry => ({ seq, at, title, text })
  switch (event.type) {
    case "run.started":
      return remark([`Run ${state.id} started`, event.input.notices.join(" ")].filter(Boolean).join(". "))
    case "run.resumed":
      return remark("Resumed")
    case "run.forked":
      return remark(`Forked from run ${event.from} as ${state.id}`, event.input.notes.at(-1))
    case "run.imported":
      return remark("Imported")
    case "run.paused":
      return remark(`Paused. ${event.detail}`)
    case "run.finished":
      return remark(`Finished: ${words(event.outcome)}`)
    case "turn.started":
      return null
    case "turn.errored": {
      const attempt = state.turns.get(event.key)?.attempts.findLast(({ endedAt }) => endedAt === event.at)
      const title = `${turnTitle(state, event.key)} got no answer from ${attempt ? modelName(attempt.model) : "its model"}`
      const wait = event.waitMs ? ` (waiting ${duration(event.waitMs)} to try again)` : ""
      return remark(`${title}: ${failureLabel(event.failure)}, ${event.failure.message}${wait}`, event.text)
    }
    case "turn.ended": {
      const { outcome, usage } = event
      const title = turnTitle(state, event.key)
      if (!outcome.ok) return remark(`${title} failed: ${failureLabel(outcome.failure)}`)
      const took = event.at - (state.turns.get(event.key)?.attempts.at(-1)?.startedAt ?? event.at)
      const reading = outcome.reading && state.protocol.describeReading?.(outcome.reading)
      const detail = [
        modelName(outcome.model),
        duration(took),
        ...(usage ? [`${usage.input} tokens in, ${usage.output} out`, `cost ${cost(usage)}`] : []),
        ...(event.calls ? [plural(event.calls.length, "tool call")] : []),
        ...(reading ? [reading] : []),
      ]
      return { seq, at, title, detail: detail.join(" · "), text: outcome.text }
    }
    case "decision.made": {
      const title = state.protocol.describeDecision?.(event.decision)
      return title ? remark(title) : null
    }
  }
}

export function timeline(state: ViewedRun): Entry[] {
  return state.events.flatMap((event) => timelineEntry(state, event) ?? [])
}

export function entryBlocks({ seq, title, detail, text }: Entry): Block[] {
  const body = text ? [prose(text)] : []
  if (!detail) return [line(`Event ${seq} · ${title}`), ...body]
  return [heading(3, title), line(`Event ${seq} · ${detail}`), ...body]
}

export function progressLine(state: ViewedRun, event: LoggedEvent): string | null {
  if (event.type === "turn.started")
    return oneLine(`${turnTitle(state, event.key)} is asked (${modelName(event.model)})`)
  const entry = timelineEntry(state, event)
  return entry && oneLine(entry.detail ? `${entry.title} answered · ${entry.detail}` : entry.title)
}
