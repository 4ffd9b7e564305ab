import { join } from "node:path"
import * as v from "valibot"
import { Refusal } from "../../../base/refusal.ts"
import { describeFault, faultOf } from "../../../base/schema.ts"
import { parseJsonc, readSettingsText } from "../../../config/jsonc.ts"
import { textAt } from "../../../workspace/git.ts"
import type { ReviewedCode } from "../change/reviewed-code.ts"
import type { Target } from "../change/target.ts"
import { lineOfAnchor } from "../findings/anchor.ts"
import type { ChangedFile, Claim, ReviewInput } from "../schema.ts"
import { Dismissal } from "../schema.ts"

/* The findings that a team has set aside, in a file that it commits. */

export const DISMISSED_FILE = ".opencode/moot-dismissed.json"

const DismissedFile = v.object({ dismissed: v.optional(v.array(Dismissal), []) })

export function dismissalsIn(source: string | null): Dismissal[] {
  const { value, where } = parseJsonc(DISMISSED_FILE, source ?? "")
  const parsed = v.safeParse(DismissedFile, value, { abortEarly: true })
  if (parsed.success) return parsed.output.dismissed
  const fault = faultOf(parsed.issues[0])
  throw new Refusal(`${where(fault.path)}: ${describeFault(fault)}`)
}

/** Those on disk and those in what is reviewed. One that the change's start lacks is the change's own. */
export async function dismissalsFor(root: string, { from, tree, rulesAt }: Target): Promise<ReviewInput["dismissals"]> {
  const stored = async (commit: string | null): Promise<string | null> =>
    commit && ((await textAt(root, commit, DISMISSED_FILE))?.replace(/^\uFEFF/, "") ?? null)
  const [before, after] = await Promise.all([stored(rulesAt ?? from), stored(tree)])
  const all = [...dismissalsIn(readSettingsText(join(root, DISMISSED_FILE))), ...dismissalsIn(after)]
  let established: Dismissal[] = []
  try {
    established = dismissalsIn(before)
  } catch {
    // The change may be the very one that mends the file.
  }
  const byId = new Map(all.map((entry) => [entry.id, entry]))
  return [...byId.values()].map((entry) => ({
    ...entry,
    isOwn: !established.some((old) => Bun.deepEquals(old, entry)),
  }))
}

/** The dismissals whose code is unchanged, and is the code that this claim is about. */
export function dismissalsAt<Entry extends Dismissal>(
  claim: Claim,
  { dismissals, changes }: { dismissals: readonly Entry[]; changes: readonly ChangedFile[] },
  code: ReviewedCode,
): Entry[] {
  const names = [claim.file, changes.find(({ path }) => path === claim.file)?.oldPath]
  return dismissals.filter(({ file, line, anchor }) => {
    if (!names.includes(file)) return false
    if (!anchor || !claim.anchor || !claim.line) return !anchor && !claim.anchor
    const at = lineOfAnchor(code.hashes(claim.file), anchor, line)
    return at !== null && at < claim.line + claim.anchor.code.length && claim.line < at + anchor.code.length
  })
}
