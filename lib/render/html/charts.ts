import { duration, words } from "../../base/text.ts"
import { byModel, cost, modelName } from "../totals.ts"
import type { ViewedRun } from "../view.ts"
import { escaped } from "./escape.ts"

/* Charts in plain HTML, so that they reflow on a phone. Each mark carries its value as text. */

const COLOURS = 6

function chart(title: string, body: string): string {
  return `<section class="chart"><h2>${title}</h2>${body}</section>`
}

function markHtml(text: string, colour: number | null, seq?: number): string {
  return `<span class="mark c${colour === null ? "x" : colour % COLOURS}"${seq === undefined ? "" : ` data-seq="${seq}"`}>${escaped(text)}</span>`
}

export function votesChart(state: ViewedRun): string {
  const { marks = [], legend = [] } = state.protocol.votes?.(state) ?? {}
  const seqOf = new Map(state.events.flatMap((event) => (event.type === "turn.ended" ? [[event.key, event.seq]] : [])))
  if (marks.length === 0) return ""
  const rounds = [...new Set(marks.map(({ round }) => round))]
  const rows = [...Map.groupBy(marks, ({ seat }) => seat)].map(([seat, own]) => {
    const cells = rounds.map((round) => {
      const mark = own.find((each) => each.round === round)
      return `<td>${mark ? markHtml(mark.text, mark.colour, seqOf.get(mark.turn) ?? 0) : ""}</td>`
    })
    return `<tr><th>${escaped(seat)}</th>${cells.join("")}</tr>`
  })
  const keys = legend.map(
    ({ mark, text }, index) => `<li>${markHtml(mark, mark === "*" ? null : index)} ${escaped(text)}</li>`,
  )
  const head = `<tr><th>Round</th>${rounds.map((round) => `<th>${round}</th>`).join("")}</tr>`
  return chart(
    "Votes by round",
    `<div class="wide"><table class="votes">${head}${rows.join("")}</table></div><ul class="legend">${keys.join("")}</ul>`,
  )
}

const share = (part: number, whole: number): string => `${((100 * part) / (whole || 1)).toFixed(2)}%`

function lane(label: string, bars: string, value = ""): string {
  return `<div class="lane"><span>${escaped(label)}</span><div class="track">${bars}</div><span>${escaped(value)}</span></div>`
}

export function timeChart(state: ViewedRun): string {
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

export function costChart(state: ViewedRun): string {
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
