import { transcriptOf } from "../../render/live.ts"
import type { Paint } from "../../render/paint.ts"
import { terminalLines } from "../../render/prose/terminal.ts"
import type { ViewedRun } from "../../render/view.ts"

function wrapped(text: string, width: number): string[] {
  return Bun.wrapAnsi(text.replaceAll("\t", "  "), Math.max(1, width), { hard: true, trim: false }).split("\n")
}

/** A run's transcript as terminal lines. Each entry is rendered once for a width. */
export class TranscriptLines {
  #key = ""
  #lines: string[] = []
  #seen = 0

  constructor(private readonly paint: Paint) {}

  of(state: ViewedRun, width: number): string[] {
    const key = `${state.id} ${width}`
    if (key !== this.#key) {
      this.#key = key
      this.#lines = []
      this.#seen = 0
    }
    const { paint } = this
    const added = transcriptOf(state, this.#seen).flatMap(({ title, detail, prose }) => [
      ...wrapped(detail ? paint.accent(title) : paint.dim(title), width),
      ...(detail ? wrapped(paint.dim(detail), width) : []),
      // The bar marks what a model wrote, so that no reply can pass for a heading of ours.
      ...terminalLines(prose, width - 2, paint)
        .flatMap((line) => wrapped(line, width - 2))
        .map((line) => paint.dim("│ ") + line),
      "",
    ])
    this.#seen = state.events.length
    if (added.length) this.#lines = this.#lines.concat(added)
    return this.#lines
  }
}
