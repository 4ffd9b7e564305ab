import { existsSync } from "node:fs"
import { dirname, resolve } from "node:path"
import { fileURLToPath } from "node:url"
import { Refusal } from "../base/refusal.ts"

/* The ways in which a user names something to attach. */

/** A file, a folder or a glob. Lines count from 1, and `to` is included. */
export interface WantedPath {
  path: string
  from?: number | undefined
  to?: number | undefined
  /** The user may not have meant it as an attachment, so it is taken only if seats could read it anyway. */
  isGuess?: boolean | undefined
}

/** A pasted image, or what was piped in. */
export interface WantedData {
  name: string
  mime: string
  bytes: Buffer
}

export type Wanted = WantedPath | WantedData

/** What `--file` calls standard input, and what the seats are told that it is. */
export const STANDARD_INPUT = { flag: "-", name: "standard input" }

export const wantedInput = (bytes: Buffer): WantedData => ({ name: STANDARD_INPUT.name, mime: "text/plain", bytes })

/** "a.ts#10-20", "a.ts#L10-L20" or "a.ts:10-20". */
const WITH_RANGE = /^(.+)[#:]L?(\d{1,9})(?:-L?(\d{1,9}))?$/s
/** "@docs/load.md", but not an e-mail address or a code span. */
const MENTION = /(?<![\w`@/])@([^\s`,;"'“”<>，。；？！、]+)/g
const CLOSING_PUNCTUATION = /[.:!?)\]*]+$/
const MOST_MENTIONS = 1000

export function wantedPath(typed: string, directory: string): WantedPath {
  const [, path, from, to] = (!existsSync(resolve(directory, typed)) && WITH_RANGE.exec(typed)) || []
  return path ? { path, from: Number(from), to: to ? Number(to) : undefined } : { path: typed }
}

/** What OpenCode passes along with a message: a `file:` URL for a mention, and a `data:` URL for what was pasted. */
export function wantedByUrl(url: string, name = "pasted"): Wanted {
  const [head, mime = "", encoding] = /^data:([^;,]*)[^,]*?(;base64)?,/.exec(url) ?? []
  if (head) {
    const body = url.slice(head.length)
    return { name, mime, bytes: encoding ? Buffer.from(body, "base64") : Buffer.from(decodeURIComponent(body)) }
  }
  const parsed = URL.parse(url)
  if (parsed?.protocol !== "file:") throw new Refusal(`Cannot attach ${name}: it is not a file of this project.`)
  const line = (key: string): number | undefined => Number(parsed.searchParams.get(key)) || undefined
  return { path: fileURLToPath(parsed), from: line("start"), to: line("end") }
}

/** The files that a text mentions, and the mentions that look like a file of the project but are none. */
export function mentionsIn(text: string, directory: string): { found: WantedPath[]; missing: string[] } {
  const exists = (path: string): boolean => existsSync(resolve(directory, path))
  const words = new Set(text.matchAll(MENTION).map(([, word = ""]) => word.replace(CLOSING_PUNCTUATION, "")))
  const mentions = [...words].slice(0, MOST_MENTIONS).map((word) => wantedPath(word, directory))
  const looksLikeFile = (path: string): boolean => /\.[a-z]{1,4}$/i.test(path) && exists(dirname(path))
  return {
    found: mentions.filter(({ path }) => /[^./]/.test(path) && exists(path)),
    missing: mentions.map(({ path }) => path).filter((path) => !exists(path) && looksLikeFile(path)),
  }
}
