import { readEdits } from "../../../replies/edits.ts"
import type { ScannedLine } from "../../../replies/fences.ts"
import { scanFences, unfencedLines } from "../../../replies/fences.ts"
import { comparable, finalMarker, labelReader, wholeReply, withoutEmphasis } from "../../../replies/markers.ts"
import { splitAtLoneClosingTag } from "../../../replies/reasoning.ts"
import { SEVERITIES } from "../settings.ts"
import { CHECK_RESULTS, type Check, type Finding, type Findings } from "./schema.ts"

type Fields = Map<string, string>

const labelled = labelReader(["FINDING", "SEVERITY", "FILE", "LINES?", "QUOTE", "WHY", "FIX", "PROOF", "PATCH"])

export const saysNoneFound = (text: string): boolean => wholeReply(text) === "none found"

/** The reply's lines, cut before each title, so that nothing in one finding can swallow the next. */
function stretchesOf(reply: string): string[] {
  const stretches: string[][] = [[]]
  // Streamed narration is glued to the first title.
  for (const line of reply.replace(/(?<=[.!。])(?=FINDING[:：])/g, "\n").split("\n")) {
    const field = labelled(line)
    if (field?.label === "FINDING") stretches.push([])
    // A fence that opens after its label must stand on a line of its own to be seen.
    const opensFence = field && scanFences(field.value)[0]?.role === "open"
    stretches.at(-1)?.push(opensFence ? `${field.label}:\n${field.value}` : line)
  }
  return stretches.map((lines) => lines.join("\n"))
}

const opensBlock = ({ text, role }: ScannedLine): boolean => role === "open" || text.startsWith("<<<<<")

/** The labelled fields of one stretch. A label in a fence, or one that comes again, belongs to the quoted code. */
function blocksIn(stretch: string): Fields[] {
  const blocks: Fields[] = []
  let current = ""
  const lines = scanFences(stretch)
  for (const [index, { text, role }] of lines.entries()) {
    const found = role === "prose" ? labelled(text) : null
    // Without its block, "Proof:" is a word of the explanation.
    const isProse = /^(?:PROOF|PATCH)$/.test(found?.label ?? "") && !lines.slice(index + 1, index + 4).some(opensBlock)
    const field = isProse ? null : found
    const label = field?.label.replace("LINES", "LINE") ?? ""
    // A second severity begins a finding that has lost its title.
    if (field && (blocks.length === 0 || (label === "SEVERITY" && blocks.at(-1)?.has(label)))) blocks.push(new Map())
    const block = blocks.at(-1)
    const begins = field && !block?.has(label)
    if (begins) current = label
    block?.set(current, begins ? field.value : `${block.get(current)}\n${text}`)
  }
  return blocks
}

/** A value without the marks around the whole of it. Those inside, as in `__init__.py`, are its own. */
function unwrapped(value: string): string {
  const inner = /^(\*\*|`{1,3}|")(.+)\1$/s.exec(value)?.[2]
  return inner === undefined ? value : unwrapped(inner)
}

function quoteIn(value: string): string {
  const fenced = scanFences(value).flatMap(({ text, role }) => (role === "code" ? [text] : []))
  return fenced.length ? fenced.join("\n") : (/^(`{1,3})(.+?)\1(?!`)/s.exec(value)?.[2] ?? value)
}

/** The first fenced block of a field, without the indent of its fence. */
function readFirstBlock(value = ""): string | undefined {
  const lines = scanFences(value.replaceAll("\r", ""))
  const first = lines.find(({ role }) => role === "open")?.fence
  const code = lines.filter(({ role, fence }) => role === "code" && fence === first)
  return code.map(({ text }) => text.replace(new RegExp(`^${first?.indent}`), "")).join("\n") || undefined
}

function readProof(block: Fields): Pick<Finding, "script" | "edits"> {
  const script = readFirstBlock(block.get("PROOF"))
  const patch = block.get("PATCH") ?? ""
  const indent = /^[ \t]*(?=<{5})/m.exec(patch)?.[0] ?? ""
  const edits = readEdits(patch.replace(new RegExp(`^${indent}`, "gm"), ""))?.edits
  return { ...(script && { script }), ...(edits && { edits }) }
}

function findingOf(block: Fields): Finding | null {
  const field = (label: string): string => block.get(label)?.trim() ?? ""
  const severity = SEVERITIES.find((known) => known === comparable(field("SEVERITY")))
  const place = unwrapped(field("FILE").split("\n")[0]?.trim() ?? "")
  const [, file, lineInPath] = /^(.+?)(?::(\d{1,9})(?:[-:]\d+)?)?$/.exec(place) ?? []
  const title = field("FINDING").replace(/\*\*$/, "") || field("WHY").slice(0, 100)
  if (!severity || !file || !title) return null
  const line = Number(/\d{1,9}/.exec(field("LINE"))?.[0] ?? lineInPath) || null
  return {
    title,
    severity,
    file,
    line,
    quote: quoteIn(field("QUOTE")),
    why: field("WHY"),
    fix: field("FIX"),
    ...readProof(block),
  }
}

/** Null unless the text has a block, or is nothing but NONE FOUND. */
function readBlocks(reply: string): Findings | null {
  if (saysNoneFound(reply)) return { kind: "findings", findings: [], unread: 0 }
  const isTitled = (block: Fields): boolean => block.has("FINDING") || block.has("SEVERITY")
  const blocks = stretchesOf(reply).flatMap(blocksIn).filter(isTitled)
  const findings = blocks.flatMap((block) => findingOf(block) ?? [])
  return blocks.length ? { kind: "findings", findings, unread: blocks.length - findings.length } : null
}

/** A review's findings. Null if it has none to read, or if some may be drafts that its reasoning went on to drop. */
export function readFindings(reply: string): Findings | null {
  const [before, after] = splitAtLoneClosingTag(reply) ?? []
  // A tag that the rest of a finding follows is part of that finding.
  const isInFinding = after
    ?.split("\n")
    .map(labelled)
    .find(Boolean)
    ?.label.match(/QUOTE|WHY|FIX|PROOF|PATCH/)
  const answer = after && !isInFinding && readBlocks(after)
  if (!before || !answer) return readBlocks(reply)
  const drafts = readBlocks(before)
  const isRepeated = ({ title }: Finding): boolean => answer.findings.some((finding) => finding.title === title)
  return drafts?.unread === 0 && drafts.findings.every(isRepeated) ? answer : null
}

/** There is no third turn to ask which findings were only drafts, so all of them stand, to be checked. */
export function readRepairedFindings(reply: string): Findings | null {
  return readFindings(reply) ?? readBlocks(reply)
}

const finalCheck = finalMarker(["CHECK"])
const severityLabel = labelReader(["SEVERITY"])
const evidenceLabel = labelReader(["EVIDENCE"])
/** A file's name, a line's number, or a piece of code. */
const CITES_CODE = /\w\.[a-z]{1,5}\b|\d|`|\w\(|[={]/

/** A check settles a claim, either way, only with evidence. */
export function readCheck(reply: string, mayBeDismissed = false): Check | null {
  const result = finalCheck(reply, ({ value }) => CHECK_RESULTS.find((known) => known === comparable(value)) ?? null)
  const lines = unfencedLines(reply)
  const evidenceAt = lines.findLastIndex((line) => evidenceLabel(line))
  const hasEvidence = evidenceAt >= 0 && lines.slice(evidenceAt).some((line) => CITES_CODE.test(line))
  if (!result || (result === "dismissed" ? !mayBeDismissed : result !== "unsure" && !hasEvidence)) return null
  // Of several severities the gravest holds, and one that is not in its exact form lowers nothing.
  const given = lines
    .flatMap((line) => severityLabel(withoutEmphasis(line)) ?? [])
    .map(({ value }) => comparable(value))
  const isExact = given.every((value) => SEVERITIES.some((known) => known === value))
  const severity = result === "confirmed" && isExact ? SEVERITIES.find((known) => given.includes(known)) : undefined
  return { kind: "check", result, ...(severity && { severity }) }
}
