import { transcriptOf } from "../../render/live.ts"
import type { ViewedRun } from "../../render/view.ts"

type Style = (text: string) => string

export interface Paint {
  colours: boolean
  bold: Style
  dim: Style
  accent: Style
}

export function paintFor(colours: boolean): Paint {
  const style =
    (on: string, off: string): Style =>
    (text) =>
      colours ? `\u001b[${on}m${text}\u001b[${off}m` : text
  return { colours, bold: style("1", "22"), dim: style("2", "22"), accent: style("1;36", "22;39") }
}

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
      ...(prose ? wrapped(this.#markdown(prose, width - 2), width - 2).map((line) => paint.dim("│ ") + line) : []),
      "",
    ])
    this.#seen = state.events.length
    if (added.length) this.#lines = this.#lines.concat(added)
    return this.#lines
  }

  #markdown(prose: string, columns: number): string {
    return Bun.markdown
      .ansi(prose, { colors: this.paint.colours, hyperlinks: false, columns: Math.max(10, columns) })
      .trim()
  }
}
