/** Where a credential stands in a text. */
export interface Span {
  start: number
  end: number
  /** The same for every place and every piece of one credential. */
  id: string
  /** What it is, such as "github". */
  kind: string
  /** "likely" may be a test's own value. "possible" is masked, but is as often harmless as not. */
  certainty: "certain" | "likely" | "possible"
}

/** The span of a match's first group. The pattern needs the flag `d`. */
export function spanOfGroup(match: RegExpExecArray, kind: string, certainty: Span["certainty"]): Span {
  const [start, end] = match.indices?.[1] ?? [0, 0]
  return { start, end, id: match[1] ?? "", kind, certainty }
}
