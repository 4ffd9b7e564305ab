/* Every text that Moot posts opens with a hidden line, by which a later post knows it. */

const MARKER = /^<!-- moot:(summary|more|[\da-f]{12}) -->\r?\n/
const STATUS = /^> \[!NOTE\]\r?\n> .*\r?\n\r?\n/

/** `name` is a finding's id, "summary", or "more" for a later review that only carries new comments. */
export const withMarker = (name: string, text: string): string => `<!-- moot:${name} -->\n${text}`

export const readMarker = (body: string): string | undefined => MARKER.exec(body)?.[1]

/** A comment with this note at its top in place of any other, or with none. */
export function withStatus(body: string, status: string | undefined): string {
  const text = body.replace(MARKER, "").replace(STATUS, "")
  return withMarker(readMarker(body) ?? "", (status ? `> [!NOTE]\n> ${status}\n\n` : "") + text)
}

export const hasStatus = (body: string): boolean => STATUS.test(body.replace(MARKER, ""))

/** A comment's first line, which has its finding's number, weight and title. */
export const readHeadline = (body: string): string => /.*/.exec(body.replace(MARKER, "").replace(STATUS, ""))?.[0] ?? ""
