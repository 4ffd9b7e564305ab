import type { RunState } from "../../log/fold.ts"
import { pollsOf } from "../discussion.ts"
import { approvalOf } from "../refinement.ts"
import { byModel } from "../stats.ts"
import { cost, duration, modelName, words } from "../text.ts"
import { escaped } from "./blocks.ts"

/* Charts in plain HTML, so that they reflow on a phone. Each mark carries its value as text. */

const COLOURS = 6

interface Mark {
  seat: string
  round: number
  text: string
  colour: number | null
  seq: number
}

function chart(title: string, body: string): string {
  return `<section class="chart"><h2>${title}</h2>${body}</section>`
}

function marksOf(state: RunState): Mark[] {
  const seqOf = new Map(state.events.flatMap((event) => (event.type === "turn.ended" ? [[event.key, event.seq]] : [])))
  const ballots = pollsOf(state).flatMap(({ round, standings, choices }) =>
    standings.map(({ seat, votes, carried }) => ({
      seat,
      round,
      text: (votes.join("+") || "none") + (carried ? "*" : ""),
      colour: votes.length ? choices.findIndex(({ letter }) => letter === votes[0]) % COLOURS : null,
      seq: seqOf.get(`round/${round}/${seat}`) ?? 0,
    })),
  )
  const reviews = [...state.turns.values()].flatMap((turn) => {
    const approval = approvalOf(turn)
    return approval
      ? [
          {
            seat: turn.seat,
            round: turn.round ?? 0,
            text: approval.approved ? "YES" : "revise",
            colour: approval.approved ? 0 : 1,
            seq: seqOf.get(turn.key) ?? 0,
          },
        ]
      : []
  })
  return [...ballots, ...reviews]
}

export function votesChart(state: RunState): string {
  const marks = marksOf(state)
  if (marks.length === 0) return ""
  const rounds = [...new Set(marks.map(({ round }) => round))]
  const rows = [...Map.groupBy(marks, ({ seat }) => seat)].map(([seat, own]) => {
    const cells = rounds.map((round) => {
      const mark = own.find((each) => each.round === round)
      return `<td>${mark ? `<span class="mark c${mark.colour ?? "x"}" data-seq="${mark.seq}">${escaped(mark.text)}</span>` : ""}</td>`
    })
    return `<tr><th>${escaped(seat)}</th>${cells.join("")}</tr>`
  })
  const legend = (pollsOf(state).at(-1)?.choices ?? []).map(
    ({ letter, text }, index) =>
      `<li><span class="mark c${index % COLOURS}">${escaped(letter)}</span> ${escaped(text)}</li>`,
  )
  if (marks.some(({ text }) => text.endsWith("*")))
    legend.push("<li>* The seat failed, so its earlier ballot stands.</li>")
  const head = `<tr><th>Round</th>${rounds.map((round) => `<th>${round}</th>`).join("")}</tr>`
  return chart(
    "Votes by round",
    `<div class="wide"><table class="votes">${head}${rows.join("")}</table></div><ul class="legend">${legend.join("")}</ul>`,
  )
}

const share = (part: number, whole: number): string => `${((100 * part) / (whole || 1)).toFixed(2)}%`

function lane(label: string, bars: string, value = ""): string {
  return `<div class="lane"><span>${escaped(label)}</span><div class="track">${bars}</div><span>${escaped(value)}</span></div>`
}

export function timeChart(state: RunState): string {
  // The clock stands still between a pause and its resume, which may be days.
  let clock = 0
  const open = new Map<string, { seat: string; from: number; title: string; seq: number }>()
  const bars: { seat: string; from: number; to: number; title: string; failed: boolean; seq: number }[] = []
  for (const [index, event] of state.events.entries()) {
    if (!event.type.startsWith("run.")) clock += Math.max(0, event.at - (state.events[index - 1]?.at ?? event.at))
    if (event.type === "turn.started")
      open.set(event.key, {
        seat: event.seat,
        from: clock,
        title: `${event.key}, ${modelName(event.model)}`,
        seq: event.seq,
      })
    const started = (event.type === "turn.ended" || event.type === "turn.errored") && open.get(event.key)
    if (!started) continue
    open.delete(event.key)
    const failed = event.type === "turn.errored"
    bars.push({
      ...started,
      to: clock,
      failed,
      title: `${started.title}: ${duration(clock - started.from)}${failed ? `, ${words(event.failure.kind)}` : ""}`,
    })
  }
  const lanes = [...Map.groupBy(bars, ({ seat }) => seat)].map(([seat, own]) => {
    const drawn = own.map(
      ({ from, to, title, failed, seq }) =>
        `<i class="${failed ? "failed" : "c0"}" data-seq="${seq}" title="${escaped(title)}" style="left:${share(from, clock)};width:${share(to - from, clock)}"></i>`,
    )
    return lane(seat, drawn.join(""), duration(own.reduce((sum, { from, to }) => sum + to - from, 0)))
  })
  const key = `<p class="note">From 0 to ${duration(clock)}.${bars.some(({ failed }) => failed) ? " Hatched attempts failed." : ""}</p>`
  return lanes.length ? chart("Turns in time", lanes.join("") + key) : ""
}

export function costChart(state: RunState): string {
  const models = byModel(state)
  const most = Math.max(...models.map((model) => model.cost))
  const lanes = models.map((model) =>
    lane(
      model.name,
      model.cost ? `<i class="c2" style="left:0;width:${share(model.cost, most)}"></i>` : "",
      cost(model),
    ),
  )
  return lanes.length ? chart("Cost by model", lanes.join("")) : ""
}
