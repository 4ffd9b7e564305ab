/** Takes out escape codes, other control characters and direction overrides, which could act in a terminal. */
export function withoutControls(text: string): string {
  // Only whole sequences go with their escape character: an unended one would take the rest of the text along.
  return text
    .replace(/\r\n?/g, "\n")
    .replace(/\p{Cc}(?<![\n\t])(?:\[[\d;?]*[A-Za-z])?|[\u202A-\u202E\u2066-\u2069]/gu, "")
}

export function oneLine(text: string, max = Number.POSITIVE_INFINITY): string {
  const line = withoutControls(text.slice(0, max * 4))
    .replace(/\s+/g, " ")
    .trim()
  return line.length > max ? `${line.slice(0, max - 1).toWellFormed()}…` : line
}

export function duration(ms: number): string {
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`
  const seconds = Math.round(ms / 1000)
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`
}

export function words(name: string): string {
  return name.replaceAll("_", " ")
}

export function timestamp(at: number): string {
  return `${new Date(at).toISOString().slice(0, 16).replace("T", " ")} UTC`
}

/** JSON for a terminal. The standard leaves some control characters unescaped. */
export function jsonText(value: unknown): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`
  return `${JSON.stringify(value, null, 2).replace(/[\u007F-\u009F\u202A-\u202E\u2066-\u2069]/g, escaped)}\n`
}

/** "a, b, c and 4 more". */
export function firstFew(names: readonly string[], shown: number): string {
  const more = names.length > shown ? ` and ${names.length - shown} more` : ""
  return names.slice(0, shown).join(", ") + more
}

/** Names a JSON value by its content. */
export function hashOf(value: unknown, length = 24): string {
  return Bun.SHA256.hash(JSON.stringify(value), "hex").slice(0, length)
}

export const quoteForShell = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`
