import type { LiveReport, ProgressReport } from "../opencode/shell-job.ts"
import { isTerminal, paint } from "./screen.ts"

/* A run's progress on standard error: a line for each event, or on a terminal a row for each seat, redrawn in place. */

export interface Progress extends Disposable {
  show(report: ProgressReport): void
}

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
const FRAME_MS = 120
const { stderr } = process

function seatRows({ seats }: LiveReport, spinner: string, room: number): string[] {
  const widest = (texts: string[]): number => Math.max(...texts.map((text) => Bun.stringWidth(text)))
  const padded = (text: string, width: number): string => text + " ".repeat(width - Bun.stringWidth(text))
  const [names, states] = [widest(seats.map(({ name }) => name)), widest(seats.map(({ state }) => state))]
  // Where they do not all fit, the busy seats matter most.
  const shown =
    seats.length > room ? seats.toSorted((a, b) => Number(b.busy) - Number(a.busy)).slice(0, room - 1) : seats
  const rows = shown.map(
    ({ name, model, state, busy }) =>
      `${busy ? paint.accent(spinner) : " "} ${padded(name, names)}  ${padded(state, states)}  ${paint.dim(model)}`,
  )
  return shown.length < seats.length ? [...rows, paint.dim(`  and ${seats.length - shown.length} more`)] : rows
}

class LiveProgress implements Progress {
  #view: LiveReport | null = null
  #drawn = 0
  #frame = 0
  #hasWrittenLines = false
  readonly #timer = setInterval(() => {
    this.#frame++
    this.#draw()
  }, FRAME_MS)

  show(report: ProgressReport): void {
    if (report.type === "live") this.#view = report
    else if (report.isNotable) this.#draw(`${report.text}\n`)
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer)
    // A blank line sets the result off from the lines that stay.
    stderr.write(this.#erased() + (this.#hasWrittenLines ? "\n" : ""))
  }

  #erased(): string {
    return `\r${this.#drawn ? `\u001b[${this.#drawn}A` : ""}\u001b[J`
  }

  #draw(above = ""): void {
    const spinner = SPINNER[this.#frame % SPINNER.length] ?? ""
    const view = this.#view
    const lines = view
      ? [
          [paint.bold(view.title), view.round, view.spent].filter(Boolean).join(" · "),
          ...seatRows(view, spinner, Math.max(2, (stderr.rows || 24) - 4)),
          ...(view.tally ? [paint.dim(view.tally)] : []),
        ]
      : [`${paint.accent(spinner)} Starting OpenCode`]
    // A line that wrapped could not be erased by counting lines.
    const cut = lines.map((line) => `${Bun.sliceAnsi(line, 0, (stderr.columns || 80) - 1, "…")}\n`)
    stderr.write(this.#erased() + above + cut.join(""))
    this.#drawn = lines.length
    this.#hasWrittenLines ||= above !== ""
  }
}

export function startProgress(): Progress {
  if (isTerminal(stderr)) return new LiveProgress()
  return {
    show: (report) => report.type === "progress" && stderr.write(`${report.text}\n`),
    [Symbol.dispose]() {},
  }
}
