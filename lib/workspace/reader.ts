import { isAbsolute, join } from "node:path"
import type * as v from "valibot"
import { messageOf, Refusal } from "../base/refusal.ts"
import { check } from "../base/schema.ts"
import type { Match } from "./grep.ts"
import { mayHoldSecret } from "./mask/looks.ts"
import type { Mask } from "./mask/mask.ts"
import { readableText } from "./notebook.ts"
import type { Located, OpenFiles } from "./open-files.ts"
import type { ReadRule } from "./paths.ts"
import { matchesWildcard, within } from "./paths.ts"
import { projectMap } from "./project-map.ts"
import { READ_TOOLS, type ReadToolName } from "./read-tools.ts"
import type { Scope } from "./scope.ts"

/** The user's rules for the two searches, which match a search's pattern. */
export type SearchRules = Record<"grep" | "glob", ReadRule[]>

export interface ToolResult {
  text: string
  /** The file that was read, if one was. */
  file?: string
}

type Arguments<Name extends ReadToolName> = v.InferOutput<(typeof READ_TOOLS)[Name]["schema"]>

/** Under the hosts' own limits on a tool's output, past which they write the rest to a file. */
const OUTPUT = { bytes: 45_000, lines: 1900 }
const LINE_CHARS = { read: 2000, grep: 300 }
const RESULTS = { grep: 100, glob: 200 }
const MOST_BRACES = 4
const MOST_NAMESAKES = 20
const NARROW = "(There are more. Narrow the path or the pattern.)"

const cut = (line: string, chars: number): string =>
  line.length > chars ? `${line.slice(0, chars).toWellFormed()}…` : line

/** As many of the first lines as one result holds. */
function firstThatFit(lines: readonly string[], most: number): string[] {
  let bytes = 0
  const over = lines.findIndex((line, index) => {
    bytes += Buffer.byteLength(line) + 1
    return index >= most || bytes > OUTPUT.bytes
  })
  return over < 0 ? [...lines] : lines.slice(0, over)
}

function listing(lines: readonly string[], most: number, hasMore = false): string {
  const shown = firstThatFit(lines, most)
  return [...shown, ...(hasMore || shown.length < lines.length ? [NARROW] : [])].join("\n") || "Nothing found."
}

function refuseByRule(tool: string, rules: readonly ReadRule[], pattern: string): void {
  const rule = rules.findLast((each) => matchesWildcard(each.pattern, pattern))
  if (rule && rule.effect !== "allow") throw new Refusal(`The user's OpenCode rules do not allow this ${tool}.`)
}

/** The seats' read, grep and glob, the same on every host. Nothing leaves them but through the guard and the mask. */
export class Reader {
  #listed: Promise<string[]> | undefined

  constructor(
    private readonly root: string,
    private readonly files: OpenFiles,
    private readonly mask: Mask,
    private readonly rules: SearchRules,
  ) {}

  async call(tool: ReadToolName, input: unknown, signal?: AbortSignal): Promise<ToolResult> {
    const parsed = <Name extends ReadToolName>(name: Name): Arguments<Name> =>
      check(READ_TOOLS[name].schema, input, "Bad argument")
    try {
      if (tool === "moot_read") return await this.#read(parsed(tool), signal)
      return {
        text: await (tool === "moot_grep" ? this.#grep(parsed(tool), signal) : this.#glob(parsed(tool), signal)),
      }
    } catch (error) {
      return { text: this.mask.apply(messageOf(error)) }
    }
  }

  /** Without git, or where the user's rules forbid listing files, there is no map. */
  async map(): Promise<string> {
    try {
      refuseByRule("glob", this.rules.glob, "**")
      return projectMap(await this.#allFiles(), (file) => this.files.isShown(file))
    } catch (error) {
      if (error instanceof Refusal) return ""
      throw error
    }
  }

  /** For each name, the open file with that path, or else the few whose paths end in it. Their lines are not masked. */
  async filesNamed(names: readonly string[]): Promise<Map<string, { path: string; lines: string[] }[]>> {
    const found = new Map<string, string[]>()
    for (const name of new Set(names)) {
      const isThere = this.files.locate(name).kind !== null
      const alike = isThere ? [name] : (await this.#allFiles()).filter((file) => file.endsWith(`/${name}`))
      found.set(name, alike.slice(0, MOST_NAMESAKES))
    }
    const closed = await this.files.closed([...found.values()].flat())
    const opened = (given: string): { path: string; lines: string[] }[] => {
      const { place } = this.files.locate(given)
      const lines = closed.has(given) ? null : this.#linesAt(place)
      return lines ? [{ path: place, lines }] : []
    }
    return new Map([...found].map(([name, paths]) => [name, paths.flatMap(opened)]))
  }

  #allFiles(): Promise<string[]> {
    this.#listed ??= this.files.list({ path: "", globs: [] })
    return this.#listed
  }

  /** Null for anything but a file of text. */
  #linesAt(place: string): string[] | null {
    const bytes = this.files.bytes(place)
    if (!bytes || bytes.includes(0)) return null
    return readableText(place, bytes)
      .replace(/\r?\n$/, "")
      .split(/\r?\n/)
  }

  /** The place in the project that a seat means, if it may go there. */
  async #open(given = "."): Promise<Located> {
    const located = this.files.locate(given)
    const fault = (await this.files.closed([given])).get(given) ?? (located.kind ? undefined : "there is no such file")
    if (fault) throw new Refusal(`Refused ${given}: ${fault}.`)
    return located
  }

  async #scope(given: string | undefined, glob: string | undefined, signal: AbortSignal | undefined): Promise<Scope> {
    const { place: path, kind } = await this.#open(given)
    if (!glob || kind !== "folder") return { path, globs: [], signal }
    const relative = isAbsolute(glob) ? within(join(this.root, path), glob) : glob.replace(/^\.\//, "")
    if (relative === null || relative.split("/").includes(".."))
      throw new Refusal(`Refused ${glob}: it leads out of the folder.`)
    if (relative.split("{").length > MOST_BRACES + 1) throw new Refusal(`Use at most ${MOST_BRACES} pairs of braces.`)
    return { path, globs: Bun.$.braces(relative).map((each) => (each.includes("/") ? each : `**/${each}`)), signal }
  }

  async #read({ path, offset = 1, limit = 0 }: Arguments<"moot_read">, signal?: AbortSignal): Promise<ToolResult> {
    const { place, kind } = await this.#open(path)
    if (kind === "folder") return { text: await this.#listFolder(place, signal) }
    const all = this.#linesAt(place)
    if (!all) throw new Refusal(`Refused ${path}: it is not text.`)
    const from = Math.max(1, Math.floor(offset))
    if (from > all.length) throw new Refusal(`${path} has only ${all.length} lines.`)
    const wanted = all.slice(from - 1, from - 1 + Math.min(limit > 0 ? limit : OUTPUT.lines, OUTPUT.lines))
    const sent = firstThatFit(
      wanted.map((line) => cut(line, LINE_CHARS.read)),
      OUTPUT.lines,
    ).length
    const file = this.mask.applyToFile(all.join("\n"))
    const masked = Array.from({ length: sent }, (_, index) => file.line(from - 1 + index))
    const shown = firstThatFit(
      masked.map((line, index) => `${from + index}: ${cut(line, LINE_CHARS.read)}`),
      OUTPUT.lines,
    )
    const next = from + shown.length
    const more = next <= all.length ? [`(${all.length} lines in all. Go on with offset ${next}.)`] : []
    return { text: [...shown, ...more].join("\n"), file: place }
  }

  async #listFolder(folder: string, signal: AbortSignal | undefined): Promise<string> {
    const files = await this.files.list({ path: folder, globs: [], signal })
    const entryOf = (file: string): string => /^[^/]*\/?/.exec(file.slice(folder ? folder.length + 1 : 0))?.[0] ?? ""
    const entries = Map.groupBy(files, entryOf)
      .entries()
      .filter(([, inside]) => inside.some((file) => this.files.isShown(file)))
      .map(([entry]) => entry)
    return this.mask.apply(listing([...entries.take(RESULTS.glob + 1)], RESULTS.glob))
  }

  async #glob({ pattern, path }: Arguments<"moot_glob">, signal?: AbortSignal): Promise<string> {
    refuseByRule("glob", this.rules.glob, pattern)
    const files = await this.files.list(await this.#scope(path, pattern, signal))
    const shown = files.values().filter((file) => this.files.isShown(file))
    return this.mask.apply(listing([...shown.take(RESULTS.glob + 1)], RESULTS.glob))
  }

  async #grep({ pattern, path, include }: Arguments<"moot_grep">, signal?: AbortSignal): Promise<string> {
    refuseByRule("grep", this.rules.grep, pattern)
    const { matches, isCut } = await this.files.search(pattern, await this.#scope(path, include, signal))
    const lines = Map.groupBy(matches, (match) => match.path)
      .entries()
      .filter(([file]) => this.files.isShown(file))
      .flatMap(([file, found]) => this.#matchLines(file, found, pattern))
    return listing([...lines.take(RESULTS.grep + 1)], RESULTS.grep, isCut)
  }

  *#matchLines(path: string, matches: readonly Match[], pattern: string): Generator<string> {
    // A secret's name may stand on another line. Reading the file is dear, so it is spared where no word could be one.
    const whole = matches.some(({ text }) => mayHoldSecret(text)) ? this.files.bytes(path) : null
    const file = whole && this.mask.applyToFile(whole.toString())
    for (const { line, text } of matches) {
      const masked = this.mask.apply(file?.spans.length ? file.line(line - 1) : text)
      // Whether a pattern matched within a credential would give it away, a letter at a time.
      if (masked === text || matchesSafely(pattern, masked))
        yield `${path}:${line}: ${cut(masked.trim(), LINE_CHARS.grep)}`
    }
  }
}

function matchesSafely(pattern: string, text: string): boolean {
  try {
    return new RegExp(pattern.replace(/^\(\?i\)/, ""), pattern.startsWith("(?i)") ? "i" : "").test(
      text.slice(0, LINE_CHARS.read),
    )
  } catch {
    return false
  }
}
