import { join } from "node:path"
import * as v from "valibot"
import { Refusal } from "../../../base/refusal.ts"
import { describeFault, faultOf } from "../../../base/schema.ts"
import { parseJsonc, readSettingsText } from "../../../config/jsonc.ts"
import { textAt } from "../../../workspace/git.ts"
import type { Target } from "../change/schema.ts"
import type { ReviewInput } from "../schema.ts"
import { Dismissal } from "./schema.ts"

/* The findings that a team has set aside, in a file that it commits. */

export const DISMISSED_FILE = ".opencode/moot-dismissed.json"

const DismissedFile = v.object({ dismissed: v.optional(v.array(Dismissal), []) })

export function parseDismissals(source: string | null): Dismissal[] {
  const { value, where } = parseJsonc(DISMISSED_FILE, source?.replace(/^\uFEFF/, "") ?? "")
  const parsed = v.safeParse(DismissedFile, value, { abortEarly: true })
  if (parsed.success) return parsed.output.dismissed
  const fault = faultOf(parsed.issues[0])
  throw new Refusal(`${where(fault.path)}: ${describeFault(fault)}`)
}

function parseOrIgnore(source: string | null): Dismissal[] {
  try {
    return parseDismissals(source)
  } catch {
    // The change may be the very one that mends the file.
    return []
  }
}

/** Those in what is reviewed, and those on disk. One is the change's own if its end has it and its start does not. */
export async function readDismissals(root: string, { from, to, rulesAt }: Target): Promise<ReviewInput["dismissals"]> {
  const [atStart = null, atBase = null, atEnd = null] = await Promise.all(
    [from, rulesAt, to].map((state) => state && textAt(root, state, DISMISSED_FILE)),
  )
  const onDisk = parseDismissals(readSettingsText(join(root, DISMISSED_FILE)))
  const reviewed = parseDismissals(atEnd)
  const established = [atStart, atBase].flatMap(parseOrIgnore)
  const isAmong = (entries: readonly Dismissal[], entry: Dismissal): boolean =>
    entries.some((other) => Bun.deepEquals(other, entry))
  return [
    ...reviewed.map((entry) => ({ ...entry, isOwn: !isAmong(established, entry) })),
    ...onDisk.filter((entry) => !isAmong(reviewed, entry)).map((entry) => ({ ...entry, isOwn: false })),
  ]
}
