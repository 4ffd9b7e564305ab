import { touchesLines } from "../change/hunks.ts"
import type { ReviewedCode } from "../change/reviewed-code.ts"
import { linkToDismissals } from "../dismissals/match.ts"
import type { ReviewInput } from "../schema.ts"
import { anchorAt } from "./anchor.ts"
import type { Location } from "./quotes.ts"
import { locateQuotes } from "./quotes.ts"
import type { Claim, Raised, Standing } from "./schema.ts"

/* From what reviewers and code raise to claims, each with its place in the code. */

/** A file of test tokens must not bury the other findings. */
const MOST_CREDENTIALS = 50

function toClaim(located: Raised & Location, standing: Standing, input: ReviewInput, code: ReviewedCode): Claim {
  const anchor = anchorAt(code.hashes(located.file), located.line, located.quote.trim().split("\n").length)
  const claim = { ...located, anchor, standing }
  return { ...claim, dismissal: linkToDismissals(claim, input, code) }
}

export async function placeCredentials(input: ReviewInput, code: ReviewedCode): Promise<Claim[]> {
  const credentials = input.credentials.slice(0, MOST_CREDENTIALS)
  await code.open(credentials.map(({ file }) => file))
  return credentials.map(({ file, line, quote, kind }) => {
    const finding: Raised = {
      title: `The change adds a credential (${kind})`,
      severity: "critical",
      file,
      line,
      quote,
      why: "Anyone who can read the repository or its history could use it. The reviewers saw it masked.",
      fix: "Take it out of the change, and read it from the environment or a secret store. If it has been pushed, revoke it.",
      seat: "moot",
    }
    return toClaim({ ...finding, verified: true }, "certain", input, code)
  })
}

export async function placeFindings(
  raised: readonly Raised[],
  input: ReviewInput,
  code: ReviewedCode,
): Promise<Claim[]> {
  const located = await locateQuotes(raised, [...input.changes, ...(input.later?.delta ?? [])], code)
  return located.map((finding) => toClaim(finding, "unchecked", input, code))
}

export function isInChangedFile({ file }: Claim, { changes }: Pick<ReviewInput, "changes">): boolean {
  return changes.some(({ path }) => path === file)
}

/** The change adds or removes a line of its quote. */
export function isOnChangedLines({ file, line, anchor }: Claim, { changes }: Pick<ReviewInput, "changes">): boolean {
  const patch = changes.find(({ path }) => path === file)?.patch
  return patch !== undefined && line !== null && touchesLines(patch, line, line + (anchor?.code.length ?? 1) - 1)
}
