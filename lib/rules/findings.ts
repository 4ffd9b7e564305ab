import { readChoice, type Spellings } from "./choice.ts"
import { lastWord, marker } from "./marker.ts"
import { ownLines, undecorated, withoutThinking } from "./speech.ts"

export const SEVERITIES = ["critical", "major", "minor"] as const
export type Severity = (typeof SEVERITIES)[number]

export interface Finding {
  title: string
  severity: Severity
  file: string
  line: number | null
  quote: string
  why: string
  fix: string
}

const SPELLINGS: Spellings<Severity> = Object.entries({
  critical: ["critical", "blocker", "blocking", "p0", "严重"],
  major: ["major", "high", "p1", "高"],
  minor: ["minor", "medium", "low", "nit", "info", "中", "低"],
}).flatMap(([severity, words]) => words.map((word) => [word, severity as Severity] as const))

const LABEL =
  /^[\s#*_>-]{0,8}(?:\d+[.)] )?[*_]{0,2}(finding|severity|file|lines?|quote|why|fix)(?: #?\d+)?[*_]{0,2} ?(?:[:：][*_]{0,2} ?(.*)|$)/i
const NONE_FOUND = /(?:^|\. ?)NONE FOUND\.?$/
/** Signs of a fault that was reported in some other form. */
const REPORTS_FAULT =
  /\bseverity\b|[("[*](?:critical|major|minor)\b|^[#*\d. ]*(?:bugs?|issues?|faults?|problems?)[*:]*$/im
const FENCE = /^\s*```[^`]*$/

/** The labelled fields of each block. Labels inside a code fence belong to the quoted code, unless all of the reply is fenced. */
function blocksOf(reply: string): Map<string, string>[] {
  const spoken = withoutThinking(reply).replace(/(?<=[.!。])(?=FINDING[:：])/g, "\n")
  const text = /^```\w*\n\s*FINDING[\s\S]*\n```$/.test(spoken) ? spoken.slice(spoken.indexOf("\n"), -3) : spoken
  const blocks: Map<string, string>[] = []
  let field = ""
  let inCode = false
  for (const line of text.split("\n")) {
    const [, label, value = ""] = (inCode && !line.startsWith("FINDING:") ? null : LABEL.exec(line)) ?? []
    if (label) inCode = FENCE.test(value)
    else if (FENCE.test(line) || (inCode && line.endsWith("```"))) inCode = !inCode
    const name = label?.toLowerCase().replace(/s$/, "")
    // A field that comes again, or before any title, begins a finding that lost its title.
    if (name === "finding" || (name && (blocks.at(-1)?.has(name) ?? true))) blocks.push(new Map())
    field = name ?? field
    blocks.at(-1)?.set(field, name ? value : `${blocks.at(-1)?.get(field)}\n${line}`)
  }
  return blocks
}

function findingOf(block: Map<string, string>): Finding | null {
  const field = (name: string): string => block.get(name)?.trim() ?? ""
  const severity = readChoice(field("severity").slice(0, 100), SPELLINGS)
  const [, file, lineInPath] =
    /^(.+?)(?::(\d+)(?:[-:]\d+)?)?$/.exec(field("file").split("\n")[0]?.replace(/[`*"]/g, "").trim() ?? "") ?? []
  if (!severity || !file || !(field("finding") || field("why"))) return null
  const quote = field("quote")
  return {
    title: field("finding").replace(/\*\*$/, "") || field("why").slice(0, 100),
    severity,
    file,
    line: Number(/\d{1,9}/.exec(field("line"))?.[0] ?? lineInPath?.slice(0, 9)) || null,
    quote: /```[^\n`]*\n([\s\S]*?)\n\s*```/.exec(quote)?.[1] ?? /^(`{1,3})(.+?)\1(?!`)/s.exec(quote)?.[2] ?? quote,
    why: field("why"),
    fix: field("fix"),
  }
}

/** A review's findings. Null unless every one can be read, or the reviewer says outright that there are none. */
export function readFindings(reply: string): { kind: "findings"; findings: Finding[] } | null {
  const blocks = blocksOf(reply).filter(
    (block) => block.size > 1 || !/^\W*(?:none(?: found)?)?\W*$/i.test(block.get("finding") ?? "x"),
  )
  const findings = blocks.flatMap((block) => findingOf(block) ?? [])
  if (findings.length < blocks.length) return null
  if (findings.length) return { kind: "findings", findings }
  const lines = ownLines(reply).map(({ text }) => undecorated(text.slice(-200)))
  // In a longer reply, "None found" in lower case may answer just one of its headings.
  const saysNone = lines.some((line) => NONE_FOUND.test(lines.length === 1 ? line.toUpperCase() : line))
  return saysNone && !REPORTS_FAULT.test(withoutThinking(reply)) ? { kind: "findings", findings } : null
}

const checksIn = marker("check|verdict")
const evidenceIn = marker("evidence")
const CHECKS = ["confirmed", "refuted", "unsure"] as const
export type CheckResult = (typeof CHECKS)[number]

const PARTLY = /\b(?:part|partly|partially|mostly|probably|likely|but)\b/i
/** A file's name, a line's number, or something that reads as code. */
const CODE = /\w\.[a-z]{1,5}\b|\bline \d|`|\w\(|[=<>{]/i
const NO_EVIDENCE = /^\W*(?:none|n\/a|no evidence|not found|unavailable)\b/i

/** A check settles a finding, either way, only with evidence. */
export function readCheck(reply: string): { kind: "check"; result: CheckResult } | null {
  const spellings = CHECKS.map((word) => [word, word] as const)
  const result = lastWord(checksIn(reply), (value) => (PARTLY.test(value) ? "unsure" : readChoice(value, spellings)))
  const hasEvidence =
    evidenceIn(reply).some(({ value }) => CODE.test(value) && !NO_EVIDENCE.test(value)) ||
    /EVIDENCE[^`]{0,200}```/.test(reply)
  return result && (result === "unsure" || hasEvidence) ? { kind: "check", result } : null
}
