import { moveLine } from "../change/hunks.ts"
import type { ReviewedCode } from "../change/reviewed-code.ts"
import type { ChangedFile } from "../change/schema.ts"
import { linkToDismissals } from "../dismissals/match.ts"
import { anchorAt, isSameCode, locateAnchor } from "../findings/anchor.ts"
import { needsRecheck } from "../findings/checks.ts"
import {
  isInChangedFile,
  isOnChangedLines,
  isRaisedByCode,
  isSameCredential,
  isUnsentCredential,
} from "../findings/place.ts"
import { type Claim, type DismissalLink, type Issue, type Standing, withClaims } from "../findings/schema.ts"
import { isProved } from "../findings/verdict.ts"
import type { ReviewInput } from "../schema.ts"

/* The findings of an earlier review, as they stand in the present state before any check. */

const RECHECK_LINES = 15

export interface Earlier {
  issues: Issue[]
  /** The files of that review's change. */
  changes: ChangedFile[]
  /** What has been edited since. */
  edits: ChangedFile[]
  /** It began after the present change did, at a state that may have mended a fault which is now back. */
  mayBeOlder: boolean
}

const renamed = (file: string, edits: readonly ChangedFile[]): string =>
  edits.find(({ oldPath }) => oldPath === file)?.path ?? file

/** The claim at the line where its code is now, and whether that code is still there. */
function moveClaim(claim: Claim, edits: readonly ChangedFile[], code: ReviewedCode): [Claim, isThere: boolean] {
  const file = renamed(claim.file, edits)
  const patch = edits.find(({ path }) => path === file)?.patch
  if (patch === undefined || claim.line === null) return [{ ...claim, file }, true]
  const expected = moveLine(patch, claim.line)
  const places = claim.anchor ? locateAnchor(code.hashes(file), claim.anchor) : []
  const [found] = places.sort((a, b) => Math.abs(a - expected) - Math.abs(b - expected))
  const line = found ?? expected
  const anchor = anchorAt(code.hashes(file), line, claim.anchor?.code.length ?? 1)
  return [{ ...claim, file, line, anchor }, found !== undefined || !claim.anchor]
}

function standingNow(old: Claim, moved: Claim, isThere: boolean, earlier: Earlier, input: ReviewInput): Standing {
  if (old.standing === "refuted") return old.standing
  const hasLeftChange = isInChangedFile(old, earlier) && !isInChangedFile(moved, input)
  if (hasLeftChange) return isThere ? "doubtful" : "fixed"
  // A check can tell whether the fault is still there, but not where it has gone, nor whether the change brings it in.
  const isInDoubt = isOnChangedLines(moved, input) ? earlier.mayBeOlder && !isThere : earlier.mayBeOlder || !isThere
  if (old.standing === "doubtful" || isInDoubt) return "doubtful"
  return earlier.edits.length ? "outdated" : old.standing
}

/** A checker's answer holds for as long as the dismissals and the code that it was shown do. */
async function linkNow(old: Claim, moved: Claim, input: ReviewInput, code: ReviewedCode): Promise<DismissalLink> {
  const link = await linkToDismissals(moved, input, code)
  const { dismissal: before } = old
  if (link.kind !== "near" || before.kind !== "near") return link
  return Bun.deepEquals(link.keys, before.keys) && isSameCode(old.anchor, moved.anchor) ? before : link
}

async function carryClaim(old: Claim, earlier: Earlier, input: ReviewInput, code: ReviewedCode): Promise<Claim[]> {
  const { standing } = old
  if (standing === "fixed" || standing === "outside" || (standing === "refuted" && earlier.edits.length)) return []
  // Code finds the credentials anew in every review.
  if (isRaisedByCode(old)) {
    const named = { ...old, file: renamed(old.file, earlier.edits) }
    if (!input.credentials.some((credential) => isSameCredential(named, credential)))
      return [{ ...old, standing: "fixed" }]
    if (standing === "certain") return []
    if (isUnsentCredential(old, input)) return [{ ...old, dismissal: await linkNow(old, old, input, code) }]
  }

  const [moved, isThere] = moveClaim(old, earlier.edits, code)
  const claim = {
    ...moved,
    standing: standingNow(old, moved, isThere, earlier, input),
    dismissal: await linkNow(old, moved, input, code),
    ...(earlier.edits.length > 0 && { check: undefined, proof: undefined }),
    provedAs: (isProved(old) || old.provedAs) && !needsRecheck(old) ? old.standing : old.provedAs,
  }
  return [needsRecheck(claim) ? { ...claim, code: code.around(claim, RECHECK_LINES) || "(The file is gone.)" } : claim]
}

export async function carryIssues(earlier: Earlier, input: ReviewInput, code: ReviewedCode): Promise<Issue[]> {
  await code.open(earlier.issues.flatMap(({ claims }) => claims.map(({ file }) => renamed(file, earlier.edits))))
  const carried: Issue[] = []
  for (const issue of earlier.issues) {
    const claims: Claim[] = []
    for (const claim of issue.claims) claims.push(...(await carryClaim(claim, earlier, input, code)))
    carried.push(...withClaims(issue, claims))
  }
  return carried
}
