import { clip } from "../../base/tokens.ts"
import { duplicateGroups } from "./duplicates.ts"
import { locator } from "./quotes.ts"
import type { ChangedFile, Claim, Finding, Issue, ReviewInput } from "./schema.ts"
import { SEVERITIES } from "./schema.ts"
import { isBlocking } from "./verdict.ts"

/* From the reviewers' findings to issues: each claim placed in the code, and those that say the same put together. */

/** A changed file's whole text, where it can still be had. */
export type ReviewedText = (file: ChangedFile) => string | null

const AROUND_LINES = 40
export const CHECK_TOKENS = 6000
/** A file of test tokens must not bury the other findings. */
const MOST_CREDENTIALS = 50

function credentialIssues({ credentials }: ReviewInput): Issue[] {
  return credentials.slice(0, MOST_CREDENTIALS).map(({ file, line, quote, kind }) => [
    {
      title: `The change adds a credential (${kind})`,
      severity: "critical",
      file,
      line,
      quote,
      why: "Anyone who can read the repository or its history could use it. The reviewers saw it masked.",
      fix: "Take it out of the change, and read it from the environment or a secret store. If it has been pushed, revoke it.",
      seat: "moot",
      verified: true,
      certain: true,
    },
  ])
}

function linesAround(lines: readonly string[], line: number | null): string {
  const from = Math.max(0, (line ?? 0) - AROUND_LINES)
  const numbered = lines.slice(from, from + 2 * AROUND_LINES).map((text, offset) => `${from + offset + 1}: ${text}`)
  return clip(numbered.join("\n"), CHECK_TOKENS)
}

function gravestFirst(a: Claim, b: Claim): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || Number(b.verified) - Number(a.verified)
}

/** The issues, blocking ones first. */
export function issuesOf(
  input: ReviewInput,
  raised: readonly (Finding & { seat: string })[],
  textOf: ReviewedText,
): Issue[] {
  const read = new Map<string, string[]>()
  const linesOf = (path: string): string[] => {
    const file = input.changes.find((each) => each.path === path)
    const lines = read.get(path) ?? (file && textOf(file)?.split("\n")) ?? []
    read.set(path, lines)
    return lines
  }
  const locate = locator(input.changes, linesOf)
  const claims = raised.map((finding) => {
    const claim: Claim = { ...finding, ...locate(finding) }
    const { file, line, seat, title, why, fix, quote, verified } = claim
    return { claim, file, line, author: seat, quote: verified ? quote : "", text: `${title} ${why} ${fix}` }
  })
  const withCode = (claim: Claim): Claim => ({ ...claim, code: linesAround(linesOf(claim.file), claim.line) })
  const merged = duplicateGroups(claims).flatMap((group): Issue[] => {
    const [lead, ...rest] = group.map(({ claim }) => claim).sort(gravestFirst)
    return lead ? [[isBlocking(lead) ? withCode(lead) : lead, ...rest]] : []
  })
  return [...credentialIssues(input), ...merged.sort(([a], [b]) => gravestFirst(a, b))]
}
