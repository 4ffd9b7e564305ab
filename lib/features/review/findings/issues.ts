import { shortName } from "../../../base/names.ts"
import type { ReviewedCode } from "../change/reviewed-code.ts"
import { dismissalsAt } from "../dismissals/file.ts"
import type { Claim, Finding, Issue, ReviewInput } from "../schema.ts"
import { SEVERITIES } from "../schema.ts"
import { anchorAt } from "./anchor.ts"
import { duplicateGroups, isSameFault } from "./duplicates.ts"
import { locator } from "./quotes.ts"
import { isBlocking, judged } from "./verdict.ts"

/* From the reviewers' findings to issues: each claim placed in the code, and those that say the same put together. */

export type Raised = Finding & Pick<Claim, "seat" | "model">

const CHECK_LINES = 40
/** A file of test tokens must not bury the other findings. */
const MOST_CREDENTIALS = 50
const NEAR_LINES = 3

export const wordingOf = ({ title, why }: Pick<Claim, "title" | "why">): string => `${title} ${why}`

function credentialClaims({ credentials }: ReviewInput): Claim[] {
  return credentials.slice(0, MOST_CREDENTIALS).map(({ file, line, quote, kind }) => ({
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
    standing: "confirmed",
  }))
}

function gravestFirst(a: Claim, b: Claim): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || Number(b.verified) - Number(a.verified)
}

/** One model behind two providers is still one opinion. */
function modelsIn(claims: readonly Claim[]): number {
  return new Set(claims.flatMap(({ model, dismissed }) => (model && !dismissed ? shortName(model) : []))).size
}

/** Blocking issues first, and among them those that the most models raised. */
function byRank(a: Issue, b: Issue): number {
  const weight = (issue: Issue): number => {
    const open = issue.filter(({ dismissed, standing }) => !dismissed && standing !== "fixed")
    return open.length === 0 ? 0 : open.some(({ certain }) => certain) ? 3 : open.some(isBlocking) ? 2 : 1
  }
  return weight(b) - weight(a) || modelsIn(b) - modelsIn(a) || gravestFirst(a[0], b[0])
}

const eachClaim = ([lead, ...rest]: Issue, change: (claim: Claim) => Claim): Issue => [
  change(lead),
  ...rest.map(change),
]

/** Code sets aside only a plain rewording. Any other claim on dismissed code is put to its checker. */
export function withDismissal(claim: Claim, input: ReviewInput, code: ReviewedCode): Claim {
  const near = dismissalsAt(claim, input, code)
  const same = near.find(({ wordings }) =>
    wordings.some((wording) => isSameFault(wording, wordingOf(claim), claim.quote)),
  )
  return same
    ? { ...claim, dismissed: same.id }
    : { ...claim, nearDismissed: near.length ? near.map(({ id }) => id) : undefined }
}

function freshIssues(input: ReviewInput, raised: readonly Raised[], code: ReviewedCode): Issue[] {
  const locate = locator([...input.changes, ...(input.later?.delta ?? [])], (path) => code.lines(path))
  const placed = (claim: Claim): Claim => {
    const isChanged = input.changes.some(({ path }) => path === claim.file)
    const anchor = isChanged ? anchorAt(code.hashes(claim.file), claim.line, claim.quote) : undefined
    return withDismissal({ ...claim, anchor }, input, code)
  }
  const statements = raised.map((finding) => {
    const claim = placed({ ...finding, ...locate(finding) })
    const { file, line, seat, title, why, fix, quote, verified } = claim
    return { claim, file, line, author: seat, quote: verified ? quote : "", text: `${title} ${why} ${fix}` }
  })
  // A dismissed claim must not take another fault down with it.
  const apart = duplicateGroups(statements).flatMap((group) => [
    ...Map.groupBy(group, ({ claim }) => claim.dismissed).values(),
  ])
  const merged = apart.flatMap((group): Issue[] => {
    const [lead, ...rest] = group.map(({ claim }) => claim).sort(gravestFirst)
    if (!lead) return []
    const hasCode = isBlocking(lead) && input.changes.some(({ path }) => path === lead.file)
    const issue: Issue = [hasCode ? { ...lead, code: code.around(lead, CHECK_LINES) } : lead, ...rest]
    const isCorroborated = !input.checksAll && lead.verified && modelsIn(issue) > 1 && !lead.nearDismissed
    return [isCorroborated ? eachClaim(issue, (claim) => ({ ...claim, standing: "corroborated" })) : issue]
  })
  return [...credentialClaims(input).map((claim): Issue => [placed(claim)]), ...merged]
}

function isRaisedAgain(earlier: Issue, [lead]: Issue): boolean {
  return earlier.some(
    (claim) =>
      claim.file === lead.file &&
      claim.dismissed === lead.dismissed &&
      Math.abs((claim.line ?? 0) - (lead.line ?? 0)) <= (lead.certain ? 0 : NEAR_LINES) &&
      isSameFault(wordingOf(claim), wordingOf(lead), lead.quote),
  )
}

/** A finding that is raised again joins the open one. If that was fixed, or was less grave, it takes its place. */
function withCarried(fresh: readonly Issue[], carried: readonly Issue[]): Issue[] {
  const issues = [...carried]
  for (const issue of fresh) {
    const at = carried.findIndex((earlier) => isRaisedAgain(earlier, issue))
    const earlier = issues[at]
    if (!earlier) {
      issues.push(issue)
      continue
    }
    const [{ id, since, standing, wasDismissed }] = earlier
    const covers =
      earlier.some((claim) => judged(claim, undefined).blocks) || (standing !== "fixed" && !isBlocking(issue[0]))
    const added = issue.filter((claim) => !earlier.some((other) => wordingOf(other) === wordingOf(claim)))
    issues[at] = covers
      ? [...earlier, ...added.map((claim) => ({ ...claim, standing: claim.standing ?? ("unchecked" as const) }))]
      : eachClaim(issue, (claim) => ({ ...claim, id, since, wasDismissed }))
  }
  return issues
}

/** An id goes by the finding's file and code, so that it is the same on any machine, and in any words. */
function withIds(issues: readonly Issue[], { dismissals }: ReviewInput): Issue[] {
  const taken = new Set([...issues.flatMap(([{ id }]) => id ?? []), ...dismissals.map(({ id }) => id)])
  const given = new Set(issues.flatMap(([{ id }]) => id ?? []))
  return issues.map(([lead, ...rest]): Issue => {
    let id = lead.id ?? (lead.dismissed && !given.has(lead.dismissed) ? lead.dismissed : undefined)
    for (let salt = 0; !id; salt++) {
      const basis = [lead.file, lead.anchor?.code[0] ?? lead.quote, ...(salt ? [lead.title, salt] : [])]
      const hash = Bun.SHA256.hash(JSON.stringify(basis), "hex").slice(0, 12)
      if (!taken.has(hash)) id = hash
    }
    taken.add(id)
    given.add(id)
    return [{ ...lead, id }, ...rest]
  })
}

/** The issues, in the order of their rank. `carried` are those of the review before, as they stand now. */
export function issuesOf(
  input: ReviewInput,
  raised: readonly Raised[],
  carried: readonly Issue[],
  code: ReviewedCode,
): Issue[] {
  return withIds(withCarried(freshIssues(input, raised, code), carried).sort(byRank), input)
}
