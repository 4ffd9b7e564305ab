import { plural } from "../../base/text.ts"
import { pack, tokensOf } from "../../base/tokens.ts"
import type { Citation, Outcome } from "../../log/events.ts"
import type { Attachment } from "../../log/input.ts"
import { type Cited, citedIn } from "../../replies/citations.ts"
import type { Mask } from "../../workspace/mask/mask.ts"
import type { Workspace } from "../../workspace/workspace.ts"
import { tagged } from "./prompt.ts"

/* Code looks up what a seat cites, so that later turns need not take its word. */

const MOST_CITATIONS = 100
/** Of one reply. Further citations are still checked, but their lines are not kept. */
const MOST_EXCERPTS = 12
const EXCERPT_LINES = 6
const LINE_CHARS = 200
const EVIDENCE_TOKENS = 1500

interface FileLines {
  path: string
  /** The number of the first of `lines`. */
  first: number
  lines: string[]
}

function excerptOf({ path, first, lines }: FileLines, { from, to }: Cited, mask: Mask): string {
  const start = Math.max(first, from === to ? from - 1 : from)
  const end = Math.min(from === to ? to + 1 : to, start + EXCERPT_LINES - 1)
  const file = mask.applyToFile(lines.join("\n"))
  const shown = lines.slice(start - first, end - first + 1).map((_, index) => file.line(start - first + index))
  return [path, ...shown.map((line, index) => `${start + index}: ${line.slice(0, LINE_CHARS).toWellFormed()}`)].join(
    "\n",
  )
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

/** What the citations in these answers lead to, for a later turn. Each answer gets its turn at the budget. */
export function evidenceOf(results: readonly Outcome[], tokens = EVIDENCE_TOKENS): string[] {
  const ranked = results
    .flatMap((result) => (result.ok ? (result.citations ?? []).map((citation, rank) => ({ ...citation, rank })) : []))
    .sort((a, b) => Number(!a.fault) - Number(!b.fault) || a.rank - b.rank)
  const entries = new Set(
    ranked.map(({ place, fault, lines }) => (fault ? `${place} leads nowhere: ${fault}.` : lines)),
  )
  const [kept] = pack([...entries].filter(Boolean), tokens, (entry) => tokensOf(entry) + 1)
  return kept ? tagged("cited-lines", kept.join("\n"), { note: "looked up by code" }) : []
}
