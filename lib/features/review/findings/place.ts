import { touchesLines } from "../change/hunks.ts"
import type { ReviewedCode } from "../change/reviewed-code.ts"
import type { Credential } from "../change/schema.ts"
import { linkToDismissals } from "../dismissals/match.ts"
import type { ReviewInput } from "../schema.ts"
import { anchorAt } from "./anchor.ts"
import { locateQuotes } from "./quotes.ts"
import type { Anchor, Claim, Raised } from "./schema.ts"

/* From what reviewers and code raise to claims, each with its place in the code. */

/** A file of test tokens must not bury the other findings. */
const MOST_CREDENTIALS = 50

const CODE_SEAT = "moot"

async function toClaim(claim: Omit<Claim, "dismissal">, input: ReviewInput, code: ReviewedCode): Promise<Claim> {
  await code.open([claim.file])
  const anchor = claim.anchor ?? anchorAt(code.hashes(claim.file), claim.line, claim.quote.trim().split("\n").length)
  return { ...claim, anchor, dismissal: await linkToDismissals({ ...claim, anchor }, input, code) }
}

function describeCredential({
  kind,
  isCertain,
  fingerprint,
  commit,
}: Credential): Pick<Raised, "title" | "severity" | "why" | "fix"> {
  const fix =
    "Take it out of the change, and read it from the environment or a secret store. If it has been pushed, revoke it."
  const danger = "Anyone who can read the repository or its history could use it."
  if (!isCertain) {
    const why = `The masked value looks like a real secret. Unless the code shows it to be public or made up: ${danger}`
    return { title: `The change may add a credential (${kind})`, severity: "major", why, fix }
  }
  const why = `${danger} The reviewers ${fingerprint ? "did not get it" : "saw it masked"}.`
  if (!commit) return { title: `The change adds a credential (${kind})`, severity: "critical", why, fix }
  return {
    title: `An earlier commit of the change adds a credential (${kind})`,
    severity: "critical",
    why: `A later commit takes it out, but it stays in the history. ${why}`,
    fix: `Rewrite commit ${commit} without it, as with \`git rebase -i\`. If it has been pushed, revoke it.`,
  }
}

export const isRaisedByCode = ({ seat, model }: Claim): boolean => seat === CODE_SEAT && model === undefined

export function isSameCredential({ file, quote, anchor }: Claim, credential: Credential): boolean {
  const { fingerprint } = credential
  return fingerprint ? anchor?.code[0] === fingerprint : file === credential.file && quote === credential.quote
}

/** One that is only likely is checked like any claim, so one that an earlier review has passed on is not raised again. */
export function credentialsToRaise({ credentials, later }: ReviewInput): Credential[] {
  const carried = later?.carried.flatMap(({ claims }) => claims.filter(isRaisedByCode)) ?? []
  return credentials
    .toSorted((a, b) => Number(b.isCertain) - Number(a.isCertain))
    .slice(0, MOST_CREDENTIALS)
    .filter((credential) => credential.isCertain || !carried.some((claim) => isSameCredential(claim, credential)))
}

export async function placeCredentials(input: ReviewInput, code: ReviewedCode): Promise<Claim[]> {
  const claims: Claim[] = []
  for (const credential of credentialsToRaise(input)) {
    const { file, line, quote, isCertain, fingerprint } = credential
    const anchor: Anchor | undefined = fingerprint ? { code: [fingerprint], around: ["", ""] } : undefined
    const place = { file, line, quote, anchor, verified: true }
    const standing = isCertain ? "certain" : "unchecked"
    claims.push(await toClaim({ ...describeCredential(credential), ...place, seat: CODE_SEAT, standing }, input, code))
  }
  return claims
}

export async function placeFindings(
  raised: readonly Raised[],
  input: ReviewInput,
  code: ReviewedCode,
): Promise<Claim[]> {
  const claims: Claim[] = []
  for (const finding of await locateQuotes(raised, [...input.changes, ...(input.later?.delta ?? [])], code))
    claims.push(await toClaim({ ...finding, standing: "unchecked" }, input, code))
  return claims
}

export function isInChangedFile({ file }: Claim, { changes }: Pick<ReviewInput, "changes">): boolean {
  return changes.some(({ path }) => path === file)
}

/** The change adds or removes a line of its quote. */
export function isOnChangedLines({ file, line, anchor }: Claim, { changes }: Pick<ReviewInput, "changes">): boolean {
  const patch = changes.find(({ path }) => path === file)?.patch
  return patch !== undefined && line !== null && touchesLines(patch, line, line + (anchor?.code.length ?? 1) - 1)
}
