import { shortName } from "../../../base/names.ts"
import { hashOf } from "../../../base/text.ts"
import type { ReviewInput } from "../schema.ts"
import { SEVERITIES } from "../settings.ts"
import { duplicateGroups, plainlyNameOneFault } from "./duplicates.ts"
import { isInChangedFile, isRaisedByCode } from "./place.ts"
import { type Claim, type Issue, withClaims } from "./schema.ts"
import { isAtLeast, isProved, isSerious, stands } from "./verdict.ts"

/* From claims to numbered issues. Grouping is for display, and changes no claim's standing. */

const NEAR_LINES = 3

/** Claims that are shown together, and the issue of an earlier review that they continue. */
interface Group {
  claims: Claim[]
  earlier: Issue | undefined
}

export function isPlainlySame(a: Claim, b: Claim): boolean {
  const isNear = a.line === b.line || Math.abs((a.line ?? -NEAR_LINES) - (b.line ?? -NEAR_LINES)) <= NEAR_LINES
  return a.file === b.file && isNear && plainlyNameOneFault(a, b)
}

/** One model behind two providers is still one opinion. */
const opinionOf = ({ model }: Claim): string => shortName(model ?? "")

/** A fault in a file that the change leaves alone may be older than the change, so it is always checked. */
function corroborate(claims: readonly Claim[], input: ReviewInput): Claim[] {
  const able = claims.filter(
    (claim) =>
      claim.standing === "unchecked" && !isRaisedByCode(claim) && claim.verified && isInChangedFile(claim, input),
  )
  const backs = (other: Claim, claim: Claim): boolean =>
    opinionOf(other) !== opinionOf(claim) && (isSerious(other) || !isSerious(claim)) && isPlainlySame(other, claim)
  const backed = new Set(input.checksAll ? [] : able.filter((claim) => able.some((other) => backs(other, claim))))
  return claims.map((claim) => (backed.has(claim) ? { ...claim, standing: "corroborated" } : claim))
}

const claimKey = ({ seat, file, line, title, why, anchor }: Claim): string =>
  JSON.stringify([seat, file, line, title, why, anchor?.code[0]])

/** Where a reviewer repeats a claim word for word, the latest counts, unless a check has just confirmed the one before. */
function withoutRepeats(claims: readonly Claim[]): Claim[] {
  const isSettled = (claim: Claim, all: Claim[]): boolean =>
    claim.standing === "confirmed" && all.every(({ severity }) => isAtLeast(claim.severity, severity))
  const pick = (same: Claim[]): Claim[] => {
    const latest = same.filter(({ standing }) => standing === same.at(-1)?.standing)
    return [...same.filter((claim) => isSettled(claim, same)), ...latest.sort(gravestFirst)].slice(0, 1)
  }
  return [...Map.groupBy(claims, claimKey).values()].flatMap(pick)
}

function gravestFirst(a: Claim, b: Claim): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || Number(b.verified) - Number(a.verified)
}

/** Carried issues stay as they are, and a new claim joins the first one that its words put it with. */
function groupClaims(fresh: readonly Claim[], carried: readonly Issue[]): Group[] {
  const homes = new Map(carried.flatMap((issue) => issue.claims.map((claim) => [claimKey(claim), issue] as const)))
  const claims = withoutRepeats([...carried.flatMap((issue) => issue.claims), ...fresh])
  const statements = claims.map((claim, index) => {
    const { file, line, seat, model, title, why, quote, verified } = claim
    // Each credential is a finding of its own.
    const place = model ? file : String(index)
    return { claim, file: place, line, author: seat, quote: verified ? quote : "", text: `${title} ${why}` }
  })
  const homed = duplicateGroups(statements).flatMap((cluster) => {
    const shared = cluster.map(({ claim }) => homes.get(claimKey(claim))).find(Boolean)
    return cluster.map(({ claim }) => ({ claim, home: homes.get(claimKey(claim)) ?? shared ?? cluster }))
  })
  return [...Map.groupBy(homed, ({ home }) => home)].map(([home, members]) => ({
    claims: members.map(({ claim }) => claim).sort(gravestFirst),
    earlier: Array.isArray(home) ? undefined : home,
  }))
}

/** Proved findings first, then credentials, then serious findings, and among those the ones that the most models raised. */
function byRank({ claims: a }: Group, { claims: b }: Group): number {
  const weight = (claims: Claim[]): number =>
    Math.max(0, ...claims.filter(stands).map((claim) => (claim.standing === "certain" ? 3 : isSerious(claim) ? 2 : 1)))
  const opinions = (claims: Claim[]): number => new Set(claims.filter(stands).map(opinionOf)).size
  const proofs = (claims: Claim[]): number => Number(claims.filter(stands).some(isProved))
  return (
    proofs(b) - proofs(a) ||
    weight(b) - weight(a) ||
    opinions(b) - opinions(a) ||
    (a[0] && b[0] ? gravestFirst(a[0], b[0]) : 0)
  )
}

/** Lines may have moved since, so this goes by the code. */
export function isRaisedAgain(earlier: Claim, claim: Claim): boolean {
  const isSamePlace = earlier.anchor?.code.some((hash) => claim.anchor?.code.includes(hash)) ?? !claim.anchor
  return (
    earlier.file === claim.file &&
    (isSamePlace || (claim.quote !== "" && earlier.quote === claim.quote)) &&
    plainlyNameOneFault(earlier, claim)
  )
}

/** An id goes by the finding's file and code, so that it is the same on any machine, and in any words. */
function newId(claims: readonly Claim[], used: ReadonlySet<string>, reserved: ReadonlySet<string>): string {
  const [dismissed] = claims.flatMap(({ dismissal }) => (dismissal.kind === "exact" ? dismissal.id : []))
  if (dismissed && !used.has(dismissed)) return dismissed
  const [lead] = claims
  for (let salt = 0; ; salt++) {
    const id = hashOf([lead?.file, lead?.anchor?.code[0] ?? lead?.quote, ...(salt ? [lead?.title, salt] : [])], 12)
    if (!used.has(id) && !reserved.has(id)) return id
  }
}

/** A finding keeps the number that the user knows it by, and no number of this change is given to another. */
function numberGroups(groups: readonly Group[], { known, dismissals }: ReviewInput): Issue[] {
  const kept = new Map<Group, Issue>()
  const [numbers, ids] = [new Set<number>(), new Set<string>()]
  const keep = (group: Group, issue: Issue | undefined): void => {
    if (!issue || kept.has(group) || numbers.has(issue.number) || ids.has(issue.id)) return
    kept.set(group, issue)
    numbers.add(issue.number)
    ids.add(issue.id)
  }
  const repeats = (issue: Issue, { claims }: Group): boolean =>
    !numbers.has(issue.number) && issue.claims.some((old) => claims.some((claim) => isRaisedAgain(old, claim)))
  const findEarlier = ({ earlier }: Group): Issue | undefined =>
    known.find(({ id, number }) => id === earlier?.id && number === earlier.number)
  const findRepeated = (group: Group): Issue | undefined => known.find((issue) => repeats(issue, group))
  for (const group of groups) keep(group, findEarlier(group))
  for (const group of groups) keep(group, findRepeated(group))
  // Reviews of steps that add up have each counted from 1.
  for (const group of groups)
    if (!known.some(({ number }) => number === group.earlier?.number)) keep(group, group.earlier)

  const reserved = new Set([...known, ...dismissals].map(({ id }) => id))
  let last = Math.max(0, ...numbers, ...known.map(({ number }) => number))
  const isFixed = (claims: readonly Claim[]): boolean => claims.every(({ standing }) => standing === "fixed")
  return groups.flatMap((group) => {
    const before = kept.get(group)
    const wasFixed = before !== undefined && known.includes(before) && isFixed(before.claims)
    // A fix is reported once.
    if (wasFixed && isFixed(group.claims)) return []
    const id = before?.id ?? newId(group.claims, ids, reserved)
    ids.add(id)
    const isNew = wasFixed || (!before && !group.earlier)
    return withClaims({ number: before?.number ?? ++last, id, isNew }, group.claims)
  })
}

/** The issues, in the order of their rank. `carried` are those of earlier reviews, as they stand now. */
export function buildIssues(input: ReviewInput, fresh: readonly Claim[], carried: readonly Issue[]): Issue[] {
  return numberGroups(groupClaims(corroborate(fresh, input), carried).sort(byRank), input)
}
