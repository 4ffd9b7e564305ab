import { plural } from "../../base/text.ts"
import { clip, pack, tokensOf } from "../../base/tokens.ts"
import type { Citation, Outcome, RanCommand } from "../../log/events.ts"
import type { Attachment } from "../../log/input.ts"
import { transcribeCommand } from "../../render/commands.ts"
import { type Cited, citedIn } from "../../replies/citations.ts"
import type { Mask } from "../../workspace/mask/mask.ts"
import type { Workspace } from "../../workspace/workspace.ts"
import type { TurnResult } from "../turns/request.ts"
import { tagged } from "./prompt.ts"

/* Code looks up what a seat cites, so that later turns need not take its word. */

const MOST_CITATIONS = 100
/** Of one reply. Further citations are still checked, but their lines are not kept. */
const MOST_EXCERPTS = 12
/** A longer range loses its middle, since its end most often decides. */
const EXCERPT_LINES = 30
const LINE_CHARS = 200
const EVIDENCE_TOKENS = 2500
const COMMAND_TOKENS = { all: 4000, least: 80 }
const COMMANDS_NOTE =
  "from the log, in order, in one expert's own copy, which its commands may have edited. Nothing else was run"

/** A text for the seats of a later run that builds on this one, in a tag. */
export interface Recap {
  tag: string
  text: string
  attributes: Record<string, string>
}

interface FileLines {
  path: string
  /** The number of the first of `lines`. */
  first: number
  lines: string[]
}

function excerptOf({ path, first, lines }: FileLines, { from, to }: Cited, mask: Mask): string {
  const start = Math.max(first, from === to ? from - 1 : from)
  const end = Math.min(from === to ? to + 1 : to, first + lines.length - 1)
  const file = mask.applyToFile(lines.join("\n"))
  const all = Array.from({ length: end - start + 1 }, (_, index) => start + index)
  const numbers = all.filter((number) => Math.min(number - start, end - number) < EXCERPT_LINES / 2)
  const shown = numbers.map(
    (number) =>
      `${number}: ${file
        .line(number - first)
        .slice(0, LINE_CHARS)
        .toWellFormed()}`,
  )
  return [path, ...shown].join("\n")
}

/** Without a workspace only the attached files are known, and a citation of any other is neither shown nor flagged. */
export async function checkCitations(
  reply: string,
  attached: readonly Attachment[],
  workspace: Workspace | null,
  mask: Mask,
): Promise<Citation[]> {
  const cited = citedIn(reply).slice(0, MOST_CITATIONS)
  const names = [...new Set(cited.map(({ path }) => path))]
  const found = await Promise.all(names.map((name) => workspace?.findFilesByName(name)))
  let excerpts = 0
  return cited.flatMap((each): Citation[] => {
    const { path, from, to } = each
    const place = `${path}:${from}${to > from ? `-${to}` : ""}`
    const given = attached
      .filter((file) => `/${file.path}`.endsWith(`/${path}`))
      .map((file) => ({ path: file.path, first: file.from ?? 1, lines: file.text.replace(/\n$/, "").split("\n") }))
    const files = [...given, ...(found[names.indexOf(path)] ?? []).map((file) => ({ ...file, first: 1 }))]
    const holders = files.filter(({ first, lines }) => from >= first && from < first + lines.length)
    const [holder] = holders
    if (holder) {
      // A bare name that fits several files leads somewhere, but nobody knows where.
      const isShown = holders.every((other) => other.path === holder.path) && excerpts++ < MOST_EXCERPTS
      return [{ place, fault: null, lines: isShown ? excerptOf(holder, each, mask) : "" }]
    }
    const whole = files.findLast(({ first }) => first === 1)
    if (whole) return [{ place, fault: `the file has ${plural(whole.lines.length, "line")}`, lines: "" }]
    return workspace ? [{ place, fault: "seats can read no such file", lines: "" }] : []
  })
}

/** Each line comes once, under its file, however many cite it. */
function listCitedLines(results: readonly Outcome[]): string[] {
  const ranked = results
    .flatMap((result) => (result.ok ? (result.citations ?? []).map((citation, rank) => ({ ...citation, rank })) : []))
    .sort((a, b) => Number(!a.fault) - Number(!b.fault) || a.rank - b.rank)
  const seen = new Set<string>()
  const entries = ranked.map(({ place, fault, lines: excerpt }) => {
    const [path, ...lines] = excerpt.split("\n")
    const fresh = lines.filter((line) => !seen.has(`${path}\n${line}`))
    for (const line of fresh) seen.add(`${path}\n${line}`)
    return fault ? `${place} leads nowhere: ${fault}.` : fresh.length ? [path, ...fresh].join("\n") : ""
  })
  const [kept] = pack([...new Set(entries)].filter(Boolean), EVIDENCE_TOKENS, (entry) => tokensOf(entry) + 1)
  return kept ? tagged("cited-lines", kept.join("\n"), { note: "looked up by code" }) : []
}

/** The commands of each turn, as texts for a tag. Each gets an equal share of the budget, and no name of its seat. */
export function recapCommands(turns: readonly { commands: readonly RanCommand[] }[]): Recap[] {
  const count = turns.reduce((sum, { commands }) => sum + commands.length, 0)
  const tokens = Math.max(COMMAND_TOKENS.least, COMMAND_TOKENS.all / count)
  const shorten = ({ command, exit, output }: RanCommand): string => {
    const shown = clip(command, Math.max(tokens / 2, tokens - tokensOf(output)))
    return transcribeCommand({ command: shown, exit, output: clip(output, tokens - tokensOf(shown)) })
  }
  const texts = new Set(turns.map(({ commands }) => commands.map(shorten).join("\n")))
  return [...texts].filter(Boolean).map((text) => ({ tag: "commands-run", text, attributes: { note: COMMANDS_NOTE } }))
}

/** For a later turn: what these answers' citations lead to, and the commands that were really run in `all`. */
export function evidenceOf(results: readonly TurnResult[], all = results): string[] {
  return [
    ...listCitedLines(results),
    ...recapCommands(all).flatMap(({ tag, text, attributes }) => tagged(tag, text, attributes)),
  ]
}
