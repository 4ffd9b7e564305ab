import { isUtf8 } from "node:buffer"
import { readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { Refusal } from "../../base/refusal.ts"
import { oneLine } from "../../base/text.ts"
import type { Patched } from "../../engine/index.ts"
import type { RunState } from "../../log/fold.ts"
import { line } from "../../render/blocks.ts"
import { applySplices } from "../../replies/edits.ts"
import { blobAt } from "../../workspace/git.ts"
import { findApplied, listSplices } from "./findings/patches.ts"
import type { ShownClaim } from "./findings/result.ts"
import { shownIssues } from "./findings/result.ts"
import { isStanding } from "./findings/verdict.ts"
import type { Review } from "./schema.ts"

/* `moot apply <n>`: a finding's patch, on the file that was reviewed. */

/** Git may store a file with other line endings than it has on disk. */
function matchLineEndings(stored: string, present: string): string {
  if (stored.includes("\r\n") === present.includes("\r\n")) return stored
  return stored.replace(/\r?\n/g, present.includes("\r\n") ? "\r\n" : "\n")
}

function describeNextStep({ proved, proof }: ShownClaim): string {
  if (proved) return "`moot review --prove` runs its proof again."
  return proof?.result === "patch_fails"
    ? "Its proof still failed with this patch, so check it."
    : "No proof has shown that it works, so check it."
}

export async function applyFinding(run: RunState<Review>, choice: string | undefined, root: string): Promise<Patched> {
  const withPatch = shownIssues(run).flatMap(({ number, id, members }) => {
    const open = members.filter(({ edits, state }) => edits && isStanding(state))
    const claim = open.find(({ proved }) => proved) ?? open[0]
    return claim ? [{ number, id, claim }] : []
  })
  const chosen = withPatch.find(({ number, id }) => String(number) === choice?.replace(/^#/, "") || id === choice)
  if (!chosen) {
    const offered = withPatch.length
      ? `These have one: ${withPatch.map(({ number }) => number).join(", ")}.`
      : "`moot review --prove` asks for patches."
    throw new Refusal(
      `${choice ? `Review ${run.id} has no open finding ${choice} with a patch.` : "Name the finding whose patch to apply."} ${offered}`,
    )
  }

  const { number, claim } = chosen
  const { file, edits, title } = claim
  const path = join(root, file)
  const bytes = statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path) : Buffer.alloc(0)
  const present = bytes.toString()
  const reviewed = matchLineEndings(blobAt(root, run.input.tree ?? "", file).toString(), present)
  const inFile = withPatch.flatMap((each) => (each.claim.file === file ? listSplices(reviewed, each.claim.edits) : []))
  const distinct = new Map(inFile.map((splice) => [JSON.stringify(splice), splice]))
  const applied = findApplied(reviewed, present, [...distinct.values()])
  if (!applied)
    throw new Refusal(`${file} has moved on since review ${run.id}, so nothing was changed. Review again first.`)

  const refuse = (cause: string): never => {
    throw new Refusal(`The patch of finding ${number} ${cause}. Nothing was changed.`)
  }
  const own = listSplices(reviewed, edits)
  if (own.length === 0 || !isUtf8(bytes)) refuse(`does not fit ${file}`)
  const missing = own.filter((splice) => !applied.some((other) => Bun.deepEquals(other, splice)))
  if (missing.length === 0) refuse("is applied already")
  const text = applySplices(reviewed, [...applied, ...missing]) ?? refuse("changes lines that another has changed")
  return {
    files: [[file, { bytes: Buffer.from(text) }]],
    blocks: [
      line(`Applied the patch of finding ${number} to ${file}: ${oneLine(title, 200)}`),
      line(describeNextStep(claim)),
    ],
  }
}
