import { touchesLines } from "../change/hunks.ts"
import type { ReviewedCode } from "../change/reviewed-code.ts"
import { COMMIT_MESSAGE, type Credential } from "../change/schema.ts"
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

function describeCredential(credential: Credential): Pick<Raised, "title" | "severity" | "why" | "fix"> {
  const { file, kind, isCertain, fingerprint, commit } = credential
  const danger = "Anyone who can read the repository or its history could use it."
  const why = isCertain
    ? `${danger} The reviewers ${fingerprint ? "did not get it" : "saw it masked"}.`
    : `The masked value is random or a strong password, and stands where a secret would. ${danger} That is no fault only if the code shows the value to be public or made up.`
  const whereNow =
    commit && file !== COMMIT_MESSAGE
      ? "A later commit takes it out, but it stays in the history. "
      : fingerprint && !isCertain
        ? "Code found this line in a part of the change that is not in the diff. "
        : ""
  const remedy = commit
    ? `Rewrite commit ${commit} without it, as with \`git rebase -i\`.`
    : "Take it out of the change, and read it from the environment or a secret store."
  return {
    title: `${commit ? "A commit of the change" : "The change"} ${isCertain ? "adds" : "may add"} a credential (${kind})`,
    severity: isCertain ? "critical" : "major",
    why: whereNow + why,
    fix: `${remedy} If it has been pushed, revoke it.`,
  }
}

export const isRaisedByCode = ({ seat, model }: Claim): boolean => seat === CODE_SEAT && model === undefined

/** Its line may be in no file of the reviewed state, so only its fingerprint places it. */
export function isUnsentCredential(claim: Claim, { credentials }: Pick<ReviewInput, "credentials">): boolean {
  return isRaisedByCode(claim) && credentials.some((each) => each.fingerprint && isSameCredential(claim, each))
}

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
