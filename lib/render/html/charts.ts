import { duration } from "../../base/text.ts"
import type { LoggedEvent } from "../../log/events.ts"
import { addUsage, NO_USAGE } from "../../log/usage.ts"
import { failureLabel } from "../failures.ts"
import { byModel, cost, modelName } from "../totals.ts"
import type { ViewedRun } from "../view.ts"
import { breakAfterSlashes, escaped } from "./elements.ts"

/* Charts in plain HTML, so that they reflow on a phone. Each mark carries its value as text. */

const COLOURS = 6

/** More rounds than this would not fit a sheet of paper, so they go on in another table. */
const ROUNDS_IN_A_ROW = 8

function markHtml(text: string, colour: number | null, seq?: number): string {
  return `<span class="mark c${colour === null ? "x" : colour % COLOURS}"${seq === undefined ? "" : ` data-seq="${seq}"`}>${escaped(text)}</span>`
}

export function votesChart(state: ViewedRun): string {
  const { marks = [], legend = [] } = state.protocol.votes?.(state) ?? {}
  const endSeqs = new Map(state.events.flatMap((each) => (each.type === "turn.ended" ? [[each.key, each.seq]] : [])))
  if (marks.length === 0) return ""
  const bySeat = [...Map.groupBy(marks, ({ seat }) => seat)]
  const allRounds = [...new Set(marks.map(({ round }) => round))]
  const groups = Map.groupBy(allRounds, (_, index) => Math.floor(index / ROUNDS_IN_A_ROW))
  const tables = [...groups.values()].map((rounds) => {
    const rows = bySeat.map(([seat, own]) => {
      const cells = rounds.map((round) => {
        const mark = own.find((each) => each.round === round)
        return `<td>${mark ? markHtml(mark.text, mark.colour, endSeqs.get(mark.turn) ?? 0) : "no ballot"}</td>`
      })
      return `<tr><th>${breakAfterSlashes(escaped(seat))}</th>${cells.join("")}</tr>`
    })
    const head = `<tr><th>Round</th>${rounds.map((round) => `<th>${round}</th>`).join("")}</tr>`
    return `<div class="wide"><table class="votes">${head}${rows.join("")}</table></div>`
  })
  const keys = legend.map(({ mark, colour, text }) => `<li>${markHtml(mark, colour)} ${escaped(text)}</li>`)
  return `${tables.join("")}<ul class="legend">${keys.join("")}</ul>`
}

const share = (part: number, whole: number): string => `${((100 * part) / (whole || 1)).toFixed(2)}%`

/** From the event `seq` on, a replay shows `text` as the lane's value, and gives its bar any `width`. */
type LaneStep = [seq: number, text: string, width?: string]

function lane(label: string, bars: string, steps: readonly LaneStep[]): string {
  const value = steps.at(-1)?.[1] ?? ""
  return `<div class="lane" data-steps="${escaped(JSON.stringify(steps))}"><span>${breakAfterSlashes(escaped(label))}</span><div class="track">${bars}</div><span>${escaped(value)}</span></div>`
}

/** The two events of one request. `from` and `to` are on a clock that stands still while the run is paused. */
interface EndedRequest {
  start: Extract<LoggedEvent, { type: "turn.started" }>
  end: Extract<LoggedEvent, { type: "turn.ended" | "turn.errored" }>
  from: number
  to: number
}

/** The fold's attempts would not do, since the replay needs the number of each event. */
function pairRequestEvents({ events }: ViewedRun): { requests: EndedRequest[]; clock: number } {
  let clock = 0
  const open = new Map<string, Pick<EndedRequest, "start" | "from">>()
  const requests = events.flatMap((event, index) => {
    if (!event.type.startsWith("run.")) clock += Math.max(0, event.at - (events[index - 1]?.at ?? event.at))
    if (event.type === "turn.started") open.set(event.key, { start: event, from: clock })
    if (event.type !== "turn.ended" && event.type !== "turn.errored") return []
    const started = open.get(event.key)
    open.delete(event.key)
    return started ? { ...started, end: event, to: clock } : []
  })
  return { requests, clock }
}

/** How long a seat had been busy by the end of each request. Time in which several were open counts once. */
function listBusySteps(requests: readonly EndedRequest[]): LaneStep[] {
  // The requests come in the order of their ends, so each can overlap only the latest of the spans so far.
  const spans: { from: number; to: number }[] = []
  let busy = 0
  return requests.map(({ end, from, to }) => {
    const overlapped = spans.splice(spans.findLastIndex((span) => span.to < from) + 1)
    const joined = { from: Math.min(from, overlapped[0]?.from ?? from), to }
    spans.push(joined)
    busy += to - joined.from - overlapped.reduce((sum, span) => sum + span.to - span.from, 0)
    return [end.seq, duration(busy)]
  })
}

export function timeChart(state: ViewedRun): string {
  const { requests, clock } = pairRequestEvents(state)
  const lanes = [...Map.groupBy(requests, ({ start }) => start.seat)].map(([seat, own]) => {
    const bars = own.map(({ start, end, from, to }) => {
      const failure = end.type === "turn.errored" ? `, ${failureLabel(end.failure)}` : ""
      const title = `${start.key}, ${modelName(start.model)}: ${duration(to - from)}${failure}`
      return `<i class="${failure ? "failed" : "c0"}" data-seq="${start.seq}" title="${escaped(title)}" style="left:${share(from, clock)};width:${share(to - from, clock)}"></i>`
    })
    return lane(seat, bars.join(""), listBusySteps(own))
  })
  const hatched = requests.some(({ end }) => end.type === "turn.errored") ? " Hatched attempts failed." : ""
  return lanes.length
    ? `${lanes.join("")}<p class="note">From 0 to ${duration(clock)}. Each figure is how long that seat was busy.${hatched}</p>`
    : ""
}

export function costChart(state: ViewedRun): string {
  const { requests } = pairRequestEvents(state)
  const models = byModel(state)
  const most = Math.max(...models.map((model) => model.cost))
  const lanes = models.map((model) => {
    const ends = requests.flatMap(({ start, end }) => (modelName(start.model) === model.name && end.usage ? end : []))
    let spent = NO_USAGE
    const steps = ends.slice(0, -1).map(({ seq, usage }): LaneStep => {
      spent = addUsage(spent, usage ?? NO_USAGE)
      return [seq, cost(spent), share(spent.cost, most)]
    })
    // The last step is the model's total, which also counts a request that never ended.
    steps.push([ends.at(-1)?.seq ?? 0, cost(model), share(model.cost, most)])
    const bar = `<i class="c2 cost" style="left:0;width:${share(model.cost, most)}"></i>`
    return lane(model.name, bar, steps)
  })
  return lanes.join("")
}
