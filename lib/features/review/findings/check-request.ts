import { clip, pack, tokensOf } from "../../../base/tokens.ts"
import { request, type TurnRequest, tagged } from "../../../engine/index.ts"
import type { Seat } from "../../../log/input.ts"
import { numbered, numberedNear } from "../change/hunks.ts"
import type { ChangedFile } from "../change/schema.ts"
import { roomFor } from "../change/split.ts"
import { dismissalKey } from "../dismissals/match.ts"
import { describeProof } from "../output/proof.ts"
import * as prompts from "../prompts.ts"
import { createReadBeforeTool } from "../read-before.ts"
import type { ReviewInput } from "../schema.ts"
import { isOnChangedLines, isRaisedByCode, isUnsentCredential } from "./place.ts"
import { readCheck } from "./read.ts"
import type { Claim } from "./schema.ts"
import { isProved } from "./verdict.ts"

/* What a checker is shown. */

const PART_TOKENS = 6000
const OTHER_FILES_TOKENS = 1500
const DIFF_LINES = 40

export interface Case {
  /** A recheck asks whether a claim of an earlier review still holds. */
  kind: "check" | "recheck"
  id: string
  /** The file and the line are the first one's. */
  claims: [Claim, ...Claim[]]
  /** In the order in which they are asked. */
  checkers: Seat[]
}

function stateClaim({ title, severity, file, line, verified, quote, why }: Claim): string {
  return `${title} (${severity})\nAt ${file}:${line ?? "?"}${verified ? "" : " (this quote is not in the code)"}:\n${quote}\n${why}`
}

/** The patches of other files, where a fault's cause or its cure may be: first those that the claim names, then the short. */
function otherPatches(files: readonly ChangedFile[], { file, why, fix }: Claim): string[] {
  const isNamed = ({ path }: ChangedFile): boolean => `${why} ${fix}`.includes(path.slice(path.lastIndexOf("/") + 1))
  const others = files
    .filter(({ path }) => path !== file)
    .sort((a, b) => Number(isNamed(b)) - Number(isNamed(a)) || a.patch.length - b.patch.length)
  const [shown = []] = pack(others, OTHER_FILES_TOKENS, ({ patch }) => tokensOf(patch))
  const rest = others.slice(shown.length).map(({ path }) => path)
  return [...shown.map(({ patch }) => clip(numbered(patch), OTHER_FILES_TOKENS)), prompts.alsoChanged(rest)]
}

function showDiff(input: ReviewInput, { kind, claims: [claim] }: Case): string {
  const { reviews = [], delta = [] } = input.later ?? {}
  // Where several reviews add up, the delta is not all that has been edited since each.
  const files = kind === "recheck" && reviews.length === 1 && delta.length ? delta : input.changes
  const own = files.find(({ path }) => path === claim.file)?.patch
  const isSelfContained = kind === "check" && isOnChangedLines(claim, input)
  const others = isSelfContained ? [] : otherPatches(files, claim)
  return [own ? numberedNear(own, claim.line, DIFF_LINES) : "", ...others].join("")
}

export function checkRequest(input: ReviewInput, seat: Seat, asked: Case): TurnRequest {
  const { kind, id, claims } = asked
  const [claim] = claims
  const { file, dismissal } = claim
  const tokens = Math.min(PART_TOKENS, roomFor(input, seat) / 3)
  const [diff, code] = isUnsentCredential(claim, input) ? [] : [showDiff(input, asked), claim.code]
  const near = input.dismissals.filter(
    (entry) => dismissal.kind === "near" && dismissal.keys.includes(dismissalKey(entry)),
  )
  const task =
    kind === "recheck"
      ? prompts.RECHECK
      : prompts.CHECK + (isRaisedByCode(claim) || isOnChangedLines(claim, input) ? "" : prompts.UNCHANGED_CODE)
  const prompt = [
    ...prompts.houseRules(input),
    ...(diff ? tagged("diff", clip(diff, tokens)) : []),
    ...(code ? tagged("code", clip(code, tokens), { path: file }) : []),
    ...tagged("claim", clip(claims.map(stateClaim).join("\n\n"), tokens)),
    ...(isProved(claim) ? tagged("proof", clip(describeProof(claim), tokens)) : []),
    ...near.flatMap(({ title, wordings, reason }) =>
      tagged("dismissed", `${wordings[0] ?? title}\nThe team's reason: ${reason}`),
    ),
    task +
      (isProved(claim) && kind === "check" ? prompts.PROVED : "") +
      (near.length ? prompts.MAY_BE_DISMISSED : "") +
      prompts.checkFormat(near.length > 0),
  ]
  return request({ ...input, map: "" }, seat, {
    id,
    phase: "check",
    round: kind === "recheck" ? 1 : 2,
    access: "opening",
    moreTools: [createReadBeforeTool(input)],
    prompt,
    read: (reply) => readCheck(reply, near.length > 0),
    checksCitations: false,
  })
}
