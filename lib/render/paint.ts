import type { Span } from "./prose/parse.ts"

type Style = (text: string) => string

/** A terminal's styles. Without colours each gives its text back. */
export interface Paint {
  colours: boolean
  bold: Style
  italic: Style
  dim: Style
  accent: Style
  code: Style
}

export function createPaint(colours: boolean): Paint {
  const style =
    (on: string, off: string): Style =>
    (text) =>
      colours && text ? `\u001b[${on}m${text}\u001b[${off}m` : text
  return {
    colours,
    bold: style("1", "22"),
    italic: style("3", "23"),
    dim: style("2", "22"),
    accent: style("1;36", "22;39"),
    code: style("33", "39"),
  }
}

/** Without colours, code keeps its ticks and emphasis is left out. */
export function paintSpans(spans: readonly Span[], paint: Paint): string {
  const pieces = spans.map((span) => {
    if (span.kind === "break") return "\n"
    if (span.kind === "code") return paint.colours ? paint.code(span.text) : `\`${span.text}\``
    if (!("spans" in span)) return span.text
    const inner = paintSpans(span.spans, paint)
    if (span.kind === "del") return `~~${inner}~~`
    return inner
      .split("\n")
      .map(span.kind === "strong" ? paint.bold : paint.italic)
      .join("\n")
  })
  return pieces.join("")
}
