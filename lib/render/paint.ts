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

export function paintFor(colours: boolean): Paint {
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
