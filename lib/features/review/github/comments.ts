import { isUtf8 } from "node:buffer"
import { oneLine, withoutControls } from "../../../base/text.ts"
import { clip } from "../../../base/tokens.ts"
import { type Block, folded, line, prose } from "../../../render/blocks.ts"
import { asCommentText, toComment } from "../../../render/markdown.ts"
import { codeBlock } from "../../../render/prose/markdown.ts"
import { applySplices } from "../../../replies/edits.ts"
import { blobAt, git } from "../../../workspace/git.ts"
import { Mask } from "../../../workspace/mask/mask.ts"
import { listSplices } from "../findings/patches.ts"
import { describePlace, distinctClaims, lineInFile, type ShownClaim, type ShownIssue } from "../findings/result.ts"
import { isStanding } from "../findings/verdict.ts"
import { proofBlocks } from "../output/proof.ts"
import { withMarker } from "./markers.ts"
import type { Postable } from "./postable.ts"

/* One finding as a comment on its lines. */

/** GitHub takes 65,536 characters in all. */
const TOKENS = { prose: 1500, script: 3000, diff: 3000 }
const LONGEST_SUGGESTION = 10_000
const OTHERS_SHOWN = 3

type Lines = [first: number, last: number]

export interface LineComment {
  path: string
  body: string
  side: "RIGHT"
  line: number
  start_side?: "RIGHT"
  start_line?: number
}

function describeClaim({ why, fix }: ShownClaim): Block[] {
  return [why, fix && `**Fix:** ${fix}`].filter(Boolean).map((text) => prose(clip(text, TOKENS.prose)))
}

export function findingBlocks({ number, members }: ShownIssue): Block[] {
  const [lead] = members
  const { script = "", proof, severity, title, proved, blocks } = lead
  const shortened = proof && {
    script: clip(script, TOKENS.script),
    proof: { ...proof, diff: clip(proof.diff, TOKENS.diff) },
  }
  const others = distinctClaims(members).filter((claim) => claim !== lead && isStanding(claim.state))
  const marks = [severity, ...(blocks ? ["blocking"] : []), ...(proved ? ["proved"] : [])]
  return [
    line(`**${number}. ${marks.join(", ")}:** ${oneLine(title, 300)}`),
    ...describeClaim(lead),
    ...(proved && shortened ? [folded("The proof", proofBlocks(shortened, ""))] : []),
    ...others
      .slice(0, OTHERS_SHOWN)
      .map((claim) => line(`Also at ${describePlace(claim)}: ${oneLine(claim.title, 300)}`)),
  ]
}

/** The lines of a file that GitHub shows in the diff, where alone it takes a comment. */
async function listHunks(root: string, { changes, from, commit }: Postable, file: string): Promise<Lines[]> {
  const change = changes.find(({ path }) => path === file)
  if (!change) return []
  const patch = await git(root, ["diff-tree", "-p", "-M", "-U3", from, commit, "--", file, change.oldPath ?? file])
  return [...patch.matchAll(/^@@ -\S+ \+(\d+)(?:,(\d+))? @@/gm)].map(([, first, count = "1"]) => [
    Number(first),
    Number(first) + Number(count) - 1,
  ])
}

/** A proved patch as new text for whole lines, among which is the finding's own. Null if it cannot be applied as shown. */
function suggest(bytes: Buffer, { edits, proved }: ShownClaim, at: number): { lines: Lines; text: string } | null {
  const old = bytes.toString()
  const splices = isUtf8(bytes) && proved ? listSplices(old, edits) : []
  if (splices.length === 0) return null
  const lineAt = (offset: number): number => old.slice(0, offset).split("\n").length
  const touched = splices.flatMap(({ start, end }) =>
    end > start ? [lineAt(start), lineAt(end - 1)] : [lineAt(Math.max(0, start - 1))],
  )
  const [first, last] = [Math.min(at, ...touched), Math.max(at, ...touched)]
  const before = old.split("\n")
  const after = (applySplices(old, splices) ?? "").split("\n")
  const lines = after.slice(first - 1, last + after.length - before.length)
  const text = lines.join("\n")
  // One blank line would read as none.
  const isPlain =
    (text !== "" || lines.length === 0) &&
    asCommentText(withoutControls(text)) === text &&
    new Mask([]).find(text).length === 0
  return isPlain && text.length <= LONGEST_SUGGESTION ? { lines: [first, last], text } : null
}

/** A comment with no suggestion, which may stand on any line. */
export const describeFinding = (issue: ShownIssue): string => withMarker(issue.id, toComment(findingBlocks(issue)))

/** Null for a finding that is not on a line of the diff. */
export async function commentOn(root: string, review: Postable, issue: ShownIssue): Promise<LineComment | null> {
  const [lead] = issue.members
  const at = lead.verified ? lineInFile(lead) : null
  const hunk = at && (await listHunks(root, review, lead.file)).find(([first, last]) => first <= at && at <= last)
  if (!at || !hunk) return null
  const patch = suggest(blobAt(root, review.commit, lead.file), lead, at)
  const fitting = patch && hunk[0] <= patch.lines[0] && patch.lines[1] <= hunk[1] ? patch : null
  const [first, last] = fitting?.lines ?? [at, at]
  const body = describeFinding(issue) + (fitting ? `\n${codeBlock("suggestion", fitting.text)}\n` : "")
  const range = first < last ? { start_line: first, start_side: "RIGHT" as const } : {}
  return { path: lead.file, side: "RIGHT", line: last, ...range, body }
}
