import { readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { Refusal } from "../../base/refusal.ts"
import { oneLine } from "../../base/text.ts"
import type { Patched } from "../../engine/index.ts"
import type { RunState } from "../../log/fold.ts"
import { line } from "../../render/blocks.ts"
import { blobAt } from "../../workspace/git.ts"
import { patchText } from "./findings/proofs.ts"
import type { ShownClaim } from "./findings/result.ts"
import { shownIssues } from "./findings/result.ts"
import { isStanding } from "./findings/verdict.ts"
import type { Review } from "./schema.ts"

/* `moot apply <n>`: a finding's patch, on the file that was reviewed. */

/** Each patch doubles the texts that are tried. */
const MOST_COMBINED = 8

const withLineFeeds = (text: string): string => text.replaceAll("\r\n", "\n")

/** Whether the file is as it was reviewed, but for the patches of the review's own findings. */
function isAsReviewed(reviewed: string, present: string, claims: readonly ShownClaim[]): boolean {
  const states = new Set([withLineFeeds(reviewed)])
  for (const { edits } of claims.slice(0, MOST_COMBINED))
    for (const state of [...states]) states.add(patchText(Buffer.from(state), edits) ?? state)
  return states.has(withLineFeeds(present))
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
  const { file, edits, proved, title } = claim
  const path = join(root, file)
  const present = statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path) : null
  const reviewed = blobAt(root, run.input.tree ?? "", file).toString()
  const inFile = withPatch.map((each) => each.claim).filter((other) => other.file === file)
  if (!present || !isAsReviewed(reviewed, present.toString(), inFile))
    throw new Refusal(`${file} has moved on since review ${run.id}, so nothing was changed. Review again first.`)
  const others = inFile.filter((other) => other !== claim)
  const text = isAsReviewed(reviewed, present.toString(), others) ? patchText(present, edits) : null
  if (text === null) {
    const cause = patchText(Buffer.from(reviewed), edits)
      ? "is applied already, or another has changed its lines"
      : `does not fit ${file}`
    throw new Refusal(`The patch of finding ${number} ${cause}. Nothing was changed.`)
  }
  const next = proved ? "`moot review --prove` runs its proof again." : "No proof has shown that it works, so check it."
  return {
    files: [[file, text]],
    blocks: [line(`Applied the patch of finding ${number} to ${file}: ${oneLine(title, 200)}`), line(next)],
  }
}
