import { duration } from "../../base/text.ts"
import { failureLabel } from "../failures.ts"
import { byModel, cost, modelName, totalCost } from "../totals.ts"
import type { ViewedRun } from "../view.ts"
import { escaped } from "./escape.ts"

/* Charts in plain HTML, so that they reflow on a phone. Each mark carries its value as text. */

const COLOURS = 6

/** More rounds than this would not fit a sheet of paper, so they go on in another table. */
const ROUNDS_IN_A_ROW = 8

function markHtml(text: string, colour: number | null, seq?: number): string {
  return `<span class="mark c${colour === null ? "x" : colour % COLOURS}"${seq === undefined ? "" : ` data-seq="${seq}"`}>${escaped(text)}</span>`
}

export function votesChart(state: ViewedRun): string {
  const { marks = [], legend = [] } = state.protocol.votes?.(state) ?? {}
  const seqOf = new Map(state.events.flatMap((event) => (event.type === "turn.ended" ? [[event.key, event.seq]] : [])))
  if (marks.length === 0) return ""
  const bySeat = [...Map.groupBy(marks, ({ seat }) => seat)]
  const allRounds = [...new Set(marks.map(({ round }) => round))]
  const tables = [...Map.groupBy(allRounds, (_, index) => Math.floor(index / ROUNDS_IN_A_ROW)).values()].map(
    (rounds) => {
      const rows = bySeat.map(([seat, own]) => {
        const cells = rounds.map((round) => {
          const mark = own.find((each) => each.round === round)
          return `<td>${mark ? markHtml(mark.text, mark.colour, seqOf.get(mark.turn) ?? 0) : "no ballot"}</td>`
        })
        return `<tr><th>${escaped(seat)}</th>${cells.join("")}</tr>`
      })
      const head = `<tr><th>Round</th>${rounds.map((round) => `<th>${round}</th>`).join("")}</tr>`
      return `<div class="wide"><table class="votes">${head}${rows.join("")}</table></div>`
    },
  )
  const keys = legend.map(({ mark, colour, text }) => `<li>${markHtml(mark, colour)} ${escaped(text)}</li>`)
  return `${tables.join("")}<ul class="legend">${keys.join("")}</ul>`
}

const share = (part: number, whole: number): string => `${((100 * part) / (whole || 1)).toFixed(2)}%`

function lane(label: string, bars: string, value: string, attributes = ""): string {
  return `<div class="lane"${attributes}><span>${escaped(label)}</span><div class="track">${bars}</div><span>${escaped(value)}</span></div>`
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
      title: `${started.title}: ${duration(clock - started.from)}${failed ? `, ${failureLabel(event.failure)}` : ""}`,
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
  return lanes.length ? lanes.join("") + key : ""
}

/** Each lane lists what its model had cost by each event, for the replay to show. */
export function costChart(state: ViewedRun): string {
  const models = byModel(state)
  const most = Math.max(...models.map((model) => model.cost))
  const modelOf = new Map<string, string>()
  const spent = new Map<string, { seq: number; cost: number; priced: boolean }[]>()
  for (const event of state.events) {
    if (event.type === "turn.started") modelOf.set(event.key, modelName(event.model))
    if ((event.type !== "turn.ended" && event.type !== "turn.errored") || !event.usage) continue
    const model = modelOf.get(event.key) ?? ""
    const steps = spent.get(model) ?? []
    steps.push({ seq: event.seq, ...totalCost([...steps.slice(-1), event.usage]) })
    spent.set(model, steps)
  }
  const lanes = models.map((model) => {
    // The last step is the model's total, which also counts a request that never ended.
    const steps = (spent.get(model.name) ?? []).map((step, at, all) =>
      at < all.length - 1 ? step : { ...model, seq: step.seq },
    )
    const listed = (steps.length ? steps : [{ ...model, seq: 0 }]).map((step) => [
      step.seq,
      share(step.cost, most),
      cost(step),
    ])
    const bar = `<i class="c2 cost" style="left:0;width:${share(model.cost, most)}"></i>`
    return lane(model.name, bar, cost(model), ` data-steps="${escaped(JSON.stringify(listed))}"`)
  })
  return lanes.join("")
}
