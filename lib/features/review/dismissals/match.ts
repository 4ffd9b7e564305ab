import { hashOf, oneLine } from "../../../base/text.ts"
import type { ReviewedCode } from "../change/reviewed-code.ts"
import { isSameCode, locateAnchor } from "../findings/anchor.ts"
import { plainlyNameOneFault } from "../findings/duplicates.ts"
import type { Claim, DismissalLink } from "../findings/schema.ts"
import type { ReviewInput } from "../schema.ts"
import type { Dismissal } from "./schema.ts"

/* Code lifts a block only for the very claim on the very code. Any other claim near a dismissal goes to a checker. */

const WORDING_CHARS = 500
const NEAR_LINES = 3

type Placed = Omit<Claim, "dismissal">

export const wordClaim = ({ title, why }: Pick<Claim, "title" | "why">): string =>
  oneLine(`${title} ${why}`, WORDING_CHARS)

/** It changes with anything that a checker is shown of the dismissal. */
export const dismissalKey = ({ wordings, reason, anchor }: Dismissal): string =>
  hashOf([wordings[0], reason, anchor], 12)

export function isSameEntry(a: Dismissal, b: Dismissal): boolean {
  return a.file === b.file && a.wordings[0] === b.wordings[0] && isSameCode(a.anchor, b.anchor)
}

function isVeryClaim(claim: Placed, { title, wordings }: Dismissal): boolean {
  const at = wordings.indexOf(wordClaim(claim))
  // A further wording may be another fault, which the user never saw.
  const shown = { title, why: wordings[0]?.slice(title.length) ?? "", quote: claim.quote }
  return at === 0 || (at > 0 && plainlyNameOneFault(shown, claim))
}

function isVeryCode(claim: Placed, { anchor }: Dismissal, code: ReviewedCode): boolean {
  if (!anchor || !claim.anchor) return !anchor && !claim.anchor
  // A credential is the same wherever its line stands.
  if (claim.standing === "certain") return Bun.deepEquals(anchor.code, claim.anchor.code)
  if (anchor.block) return isSameCode(anchor, claim.anchor)
  return Bun.deepEquals(locateAnchor(code.hashes(claim.file), anchor), [claim.line])
}

function isNear({ file, line, anchor: own }: Placed, { anchor }: Dismissal, code: ReviewedCode): boolean {
  if (!anchor || !own || !line) return !anchor && !own
  const places = locateAnchor(code.hashes(file), anchor)
  // Another copy of the dismissed lines is other code, however close it stands.
  if (Bun.deepEquals(anchor.code, own.code)) return places.includes(line)
  return places.some((at) => at < line + own.code.length + NEAR_LINES && line < at + anchor.code.length + NEAR_LINES)
}

/** Dismissals of this code under the name of a file that is gone, as when a new file is renamed. */
async function findMoved(claim: Placed, dismissals: readonly Dismissal[], code: ReviewedCode): Promise<Dismissal[]> {
  const alike = dismissals.filter(
    ({ file, anchor }) => file !== claim.file && anchor?.block && isSameCode(anchor, claim.anchor),
  )
  await code.open(alike.map(({ file }) => file))
  return alike.filter(({ file }) => code.lines(file).length === 0)
}

export async function linkToDismissals(
  claim: Placed,
  { dismissals, changes }: Pick<ReviewInput, "dismissals" | "changes">,
  code: ReviewedCode,
): Promise<DismissalLink> {
  const names = [claim.file, changes.find(({ path }) => path === claim.file)?.oldPath]
  const inFile = dismissals.filter(({ file }) => names.includes(file))
  const exact = inFile.find((entry) => isVeryClaim(claim, entry) && isVeryCode(claim, entry, code))
  if (exact) return { kind: "exact", id: exact.id }
  if (claim.standing === "certain") return { kind: "none" }
  const near = [...inFile.filter((entry) => isNear(claim, entry, code)), ...(await findMoved(claim, dismissals, code))]
  const keys = [...new Set(near.map(dismissalKey))].sort()
  return keys.length ? { kind: "near", keys, answer: "pending" } : { kind: "none" }
}
