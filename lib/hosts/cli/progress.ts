import type { LiveReport, ProgressReport } from "../opencode/shell-job.ts"
import { isTerminal, paint } from "./screen.ts"

/* A run's progress on standard error: a line for each event, or on a terminal a row for each seat, redrawn in place. */

interface Progress extends Disposable {
  show(report: ProgressReport): void
}

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
const FRAME_MS = 120
const { stderr } = process

function seatRows({ seats }: LiveReport, spinner: string, room: number): string[] {
  const widest = (texts: string[]): number => Math.max(...texts.map((text) => Bun.stringWidth(text)))
  const pad = (text: string, width: number): string => text + " ".repeat(width - Bun.stringWidth(text))
  const [names, states] = [widest(seats.map(({ name }) => name)), widest(seats.map(({ state }) => state))]
  // Where they do not all fit, the busy seats matter most.
  const shown =
    seats.length > room ? seats.toSorted((a, b) => Number(b.busy) - Number(a.busy)).slice(0, room - 1) : seats
  const rows = shown.map(
    ({ name, model, state, busy }) =>
      `${busy ? paint.accent(spinner) : " "} ${pad(name, names)}  ${pad(state, states)}  ${paint.dim(model)}`,
  )
  return shown.length < seats.length ? [...rows, paint.dim(`  and ${seats.length - shown.length} more`)] : rows
}

function frameLines(view: LiveReport | null, spinner: string): string[] {
  if (!view) return [`${paint.accent(spinner)} Starting OpenCode`]
  return [
    [paint.bold(view.title), view.round, view.spent].filter(Boolean).join(" · "),
    ...seatRows(view, spinner, Math.max(2, (stderr.rows || 24) - 4)),
    ...(view.tally ? [paint.dim(view.tally)] : []),
  ]
}

function startLiveProgress(): Progress {
  let view: LiveReport | null = null
  let frame = 0
  let linesDrawn = 0
  let hasKeptLines = false
  const redraw = (kept: string, lines = frameLines(view, SPINNER.charAt(frame % SPINNER.length))): void => {
    // A line that wrapped could not be erased by counting lines.
    const cut = lines.map((line) => `${Bun.sliceAnsi(line, 0, (stderr.columns || 80) - 1, "…")}\n`)
    stderr.write(`\r${linesDrawn ? `\u001b[${linesDrawn}A` : ""}\u001b[J${kept}${cut.join("")}`)
    linesDrawn = lines.length
    hasKeptLines ||= kept !== ""
  }
  const timer = setInterval(() => {
    frame++
    redraw("")
  }, FRAME_MS)
  return {
    show(report) {
      if (report.type === "live") view = report
      else if (report.isNotable) redraw(`${report.text}\n`)
    },
    [Symbol.dispose]() {
      clearInterval(timer)
      // A blank line sets the result off from the lines that stay.
      redraw(hasKeptLines ? "\n" : "", [])
    },
  }
}

export function startProgress(): Progress {
  if (isTerminal(stderr)) return startLiveProgress()
  return {
    show: (report) => report.type === "progress" && stderr.write(`${report.text}\n`),
    [Symbol.dispose]() {},
  }
}
