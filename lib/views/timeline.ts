import type { Stamped } from "../log/events.ts"
import type { RunState } from "../log/fold.ts"
import type { Decision, Reading } from "../log/readings.ts"
import { weighted } from "../rules/rubric.ts"
import { type Block, heading, line, prose } from "./blocks.ts"
import { tallyLine } from "./discussion.ts"
import { cost, duration, modelName, oneLine, plural, words } from "./text.ts"

/** What one event shows. */
export interface Entry {
  seq: number
  at: number
  /** One line, also used as progress. */
  title: string
  /** Turns get a heading; everything else is a remark between them. */
  isTurn: boolean
  detail?: string
  /** What a model or the user wrote, if anything. */
  text: string
}

export function readingLine(reading: Reading): string {
  switch (reading.kind) {
    case "ballot":
      return reading.votes.length ? `votes ${reading.votes.join(", ")}` : "states a position"
    case "approval":
      return reading.approved ? "YES" : reading.plan ? "revises" : "objects"
    case "scores":
      return reading.plans.map(({ label, marks }) => `${label}: ${weighted(marks).toFixed(1)}`).join(", ")
    case "findings":
      return plural(reading.findings.length, "finding")
    case "check":
      return reading.result
  }
}

function decisionLine(decision: Decision): string | null {
  const stop = "stop" in decision && decision.stop ? `. Stop: ${words(decision.stop)}` : ""
  switch (decision.kind) {
    case "ranking":
      return `Ranking: ${decision.ranks.map(({ rank, plan }) => `${rank}. plan ${plan}`).join(", ")}`
    case "issues":
      return `Merged ${plural(decision.issues.flat().length, "finding")} into ${decision.issues.length}`
    case "checks":
      return null
    case "pass":
      return `After round ${decision.round}: YES from ${decision.approved.join(", ") || "nobody yet"}${stop}`
    case "poll": {
      const counted = decision.standings.some(({ votes }) => votes.length) ? tallyLine(decision) : "no ballots"
      return `After round ${decision.round}: ${counted}${stop}`
    }
  }
}

function turnTitle(state: RunState, key: string): string {
  const turn = state.turns.get(key)
  if (!turn) return key
  return `${turn.round ? `Round ${turn.round}, ${turn.phase}` : turn.phase.replace(/^./, (first) => first.toUpperCase())}: ${turn.seat}`
}

function describe(state: RunState, event: Stamped): Omit<Entry, "seq" | "at"> | null {
  const remark = (title: string, text = ""): Omit<Entry, "seq" | "at"> => ({ title, isTurn: false, text })
  switch (event.type) {
    case "run.started":
      return remark(`Run ${state.id} started`)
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
      return remark(`${title}: ${words(event.failure.kind)}, ${event.failure.message}`, event.text)
    }
    case "turn.ended": {
      const { outcome, usage } = event
      const title = turnTitle(state, event.key)
      if (!outcome.ok) return remark(`${title} failed: ${words(outcome.failure.kind)}`)
      const took = event.at - (state.turns.get(event.key)?.attempts.at(-1)?.startedAt ?? event.at)
      const detail = [
        modelName(outcome.model),
        duration(took),
        ...(usage ? [`${usage.input} tokens in, ${usage.output} out`, `cost ${cost(usage)}`] : []),
        ...(outcome.reading ? [readingLine(outcome.reading)] : []),
      ]
      return { title, isTurn: true, detail: detail.join(" · "), text: outcome.text }
    }
    case "decision.made": {
      const title = decisionLine(event.decision)
      return title ? remark(title) : null
    }
  }
}

export function entryOf(state: RunState, event: Stamped): Entry | null {
  const entry = describe(state, event)
  return entry && { seq: event.seq, at: event.at, ...entry }
}

export function timeline(state: RunState): Entry[] {
  return state.events.flatMap((event) => entryOf(state, event) ?? [])
}

export function entryBlocks({ seq, title, isTurn, detail, text }: Entry): Block[] {
  const body = text ? [prose(text)] : []
  if (!isTurn) return [line(`Event ${seq} · ${title}`), ...body]
  return [heading(3, title), line(`Event ${seq} · ${detail}`), ...body]
}

export function progressLine(state: RunState, event: Stamped): string | null {
  if (event.type === "turn.started")
    return oneLine(`${turnTitle(state, event.key)} is asked (${modelName(event.model)})`)
  const entry = entryOf(state, event)
  return entry && oneLine(entry.detail ? `${entry.title} answered · ${entry.detail}` : entry.title)
}
